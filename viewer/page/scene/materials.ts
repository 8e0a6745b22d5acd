import { AdditiveBlending, BackSide, ShaderMaterial } from 'three';

/** For instanced spheres: a bubble that is brightest at its rim. */
export function bubble(): ShaderMaterial {
  return sphereLight('0.035 + 0.75 * pow(1.0 - facing, 3.5)');
}

/** For instanced spheres: a glow that fades to nothing at its rim. */
export function glow(): ShaderMaterial {
  return sphereLight('0.85 * pow(facing, 6.0)');
}

function sphereLight(strength: string): ShaderMaterial {
  return new ShaderMaterial({
    transparent: true,
    depthWrite: false,
    blending: AdditiveBlending,
    vertexShader: /* glsl */ `
      varying vec3 outward, seen, tint;
      void main() {
        seen = (modelViewMatrix * instanceMatrix * vec4(position, 1.0)).xyz;
        outward = normalMatrix * normal;
        tint = instanceColor;
        gl_Position = projectionMatrix * vec4(seen, 1.0);
      }`,
    fragmentShader: /* glsl */ `
      varying vec3 outward, seen, tint;
      void main() {
        float facing = min(1.0, abs(dot(normalize(outward), normalize(seen))));
        gl_FragColor = vec4(tint, ${strength});
        #include <colorspace_fragment>
      }`,
  });
}

/** A grid on a box's far faces, so that no wall stands between the camera and the ships. */
export function grid(cell: number): ShaderMaterial {
  return new ShaderMaterial({
    transparent: true,
    depthWrite: false,
    side: BackSide,
    uniforms: { cell: { value: cell } },
    vertexShader: /* glsl */ `
      uniform float cell;
      varying vec2 place;
      varying float strength;
      void main() {
        place = (abs(normal.z) > 0.5 ? position.xy : abs(normal.y) > 0.5 ? position.xz : position.yz) / cell;
        strength = normal.z < -0.5 ? 0.17 : 0.08;
        gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
      }`,
    fragmentShader: /* glsl */ `
      varying vec2 place;
      varying float strength;
      void main() {
        vec2 pixel = fwidth(place);
        vec2 line = 1.0 - min(abs(fract(place - 0.5) - 0.5) / pixel, 1.0);
        line *= 1.0 - smoothstep(0.03, 0.3, pixel);
        gl_FragColor = vec4(0.36, 0.56, 0.95, strength * max(line.x, line.y));
      }`,
  });
}

import { Color } from 'three';

/** After Okabe and Ito, so that the colour-blind can tell them apart. index.css has the same. */
export const COLOUR = {
  clear: new Color('#5cc3f7'),
  suspected: new Color('#f5e663'),
  convicted: new Color('#ff7043'),
  disputed: new Color('#e8eefb'),
  truth: new Color('#e9a6e0'),
  target: new Color('#35d6a4'),
  plain: new Color('#ffffff'),
};

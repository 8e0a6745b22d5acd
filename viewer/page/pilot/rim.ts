/** Where the arrow to an unseen target sits, as a share of the screen's half width and half height. */
const RIM = { x: 0.82, y: 0.42 };
/** How far the arrow and its distance reach from their spot. */
const REACH_PX = { side: 32, above: 12, below: 30 };

/** The arrow's spot, which is above the `button` wherever it would lie on it. */
export function onRim(
  angle: number,
  { width, height }: { width: number; height: number },
  button: Record<'left' | 'right' | 'top' | 'bottom', number>,
): { x: number; y: number } {
  const x = (width / 2) * (1 + RIM.x * Math.cos(angle));
  const y = (height / 2) * (1 + RIM.y * Math.sin(angle));
  const covered =
    x + REACH_PX.side > button.left &&
    x - REACH_PX.side < button.right &&
    y - REACH_PX.above < button.bottom;
  return { x, y: covered ? Math.min(y, button.top - REACH_PX.below) : y };
}

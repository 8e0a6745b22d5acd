// Hopper with a state that is too large to travel whole.
import hopper from 'scrutineer/hopper';

export default {
  ...hopper,
  name: 'padded-hopper',
  options: { unused: 0 },
  save: (state) => Uint8Array.of(...hopper.save(state), ...new Uint8Array(601)),
};

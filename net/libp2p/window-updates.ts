import type { Stream } from '@libp2p/interface';

/** The parts of Yamux's stream that it does not export. */
interface YamuxStream {
  sendWindowUpdate?: () => void;
  recvWindow: number;
  recvWindowCapacity: number;
}

/**
 * Yamux answers every frame with a window update, which is a third of the size of a player's update.
 * This waits until half of the window is used. A stream of another muxer is left as it is.
 */
export function batchWindowUpdates(stream: Stream): void {
  const yamux = stream as unknown as YamuxStream;
  const send = yamux.sendWindowUpdate?.bind(yamux);
  if (!send) return;
  yamux.sendWindowUpdate = () => {
    if (!(yamux.recvWindowCapacity > yamux.recvWindow / 2)) send();
  };
}

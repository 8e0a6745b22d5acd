// What one write to a stream of a GossipSub node holds, so that its bytes can be counted by kind.
import { RPC } from '@libp2p/gossipsub/message';
import { decode } from 'it-length-prefixed';

export interface FrameContents {
  packets: Uint8Array[];
  /** GossipSub's subscriptions and control messages. */
  controlBytes: number;
  /** All the rest: lengths, tags and the topic. */
  framingBytes: number;
}

export function contentsOfDirect(frame: Uint8Array): FrameContents {
  return contentsOf(frame, bodiesIn(frame), 0);
}

export function contentsOfGossip(frame: Uint8Array): FrameContents {
  const packets: Uint8Array[] = [];
  let controlBytes = 0;
  for (const body of bodiesIn(frame)) {
    const { messages, ...control } = RPC.decode(body);
    for (const { data } of messages) if (data) packets.push(data);
    controlBytes += RPC.encode(control).length;
  }
  return contentsOf(frame, packets, controlBytes);
}

function bodiesIn(frame: Uint8Array): Uint8Array[] {
  return Array.from(decode([frame], { maxDataLength: frame.length }), (body) => body.subarray());
}

function contentsOf(frame: Uint8Array, packets: Uint8Array[], controlBytes: number): FrameContents {
  const packetBytes = packets.reduce((sum, { length }) => sum + length, 0);
  return { packets, controlBytes, framingBytes: frame.length - packetBytes - controlBytes };
}

// What one write to a stream of a GossipSub node holds, so that its bytes can be counted by kind.
import { RPC } from '@libp2p/gossipsub/message';
import { decode } from 'it-length-prefixed';

export interface FrameContents {
  /** All of it but the length that goes before it. */
  body: Uint8Array;
  packets: Uint8Array[];
  /** GossipSub's subscriptions and control messages. */
  controlBytes: number;
  /** All the rest: lengths, tags and the topic. */
  framingBytes: number;
}

export function contentsOfDirect(frame: Uint8Array): FrameContents {
  const body = bodyOf(frame);
  return contentsOf(frame, body, [body], 0);
}

export function contentsOfGossip(frame: Uint8Array): FrameContents {
  const body = bodyOf(frame);
  const { messages, ...control } = RPC.decode(body);
  const packets = messages.flatMap(({ data }) => (data ? [data] : []));
  return contentsOf(frame, body, packets, RPC.encode(control).length);
}

function bodyOf(frame: Uint8Array): Uint8Array {
  const [body] = decode([frame], { maxDataLength: frame.length });
  return body.subarray();
}

function contentsOf(
  frame: Uint8Array,
  body: Uint8Array,
  packets: Uint8Array[],
  controlBytes: number,
): FrameContents {
  const packetBytes = packets.reduce((sum, { length }) => sum + length, 0);
  return { body, packets, controlBytes, framingBytes: frame.length - packetBytes - controlBytes };
}

// libp2p dials with the global WebSocket, which Node has only from version 22.
import { WebSocket } from 'ws';

(globalThis as { WebSocket?: unknown }).WebSocket ??= WebSocket;

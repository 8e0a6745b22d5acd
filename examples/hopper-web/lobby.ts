// Matchmaking. A newcomer asks everyone at the relay what they play, and the host of a match admits
// whoever asks. If nobody hosts one, the newcomer with the lowest id begins one.
import { lpStream } from '@libp2p/utils';
import { addressOf, readDirectory, type Node } from './network.js';
import type { Match, Player } from './player.js';

const PROTOCOL = '/hopper-web/lobby/1';
const ANSWER_MS = 15_000;
const RETRY_MS = 500;
/** One who cannot be asked may be the host, so it is asked again before another match is entered. */
const RETRIES = 2;
/** How long to wait for another to begin a match. */
const PATIENCE_MS = 60_000;

interface Answer {
  id: string;
  doing: 'looking' | 'founding' | 'playing' | 'nothing' | 'unknown';
  match?: string;
  /** Whether the one who answers is its host, and has admitted the one who asked. */
  admitted?: boolean;
}

export class Lobby {
  private doing: Answer['doing'] = 'looking';
  /** Whether a lower id has asked since this round of asking began. */
  private outranked = false;

  constructor(
    private readonly player: Player,
    private readonly site: string,
  ) {}

  /** `earlier` is the id of a match to come back to, if anyone still plays it. */
  async enter(earlier?: string): Promise<Match> {
    await this.player.node.handle(
      PROTOCOL,
      async (stream, { remotePeer }) => {
        // The asker closes first, so that the answer is not lost with the stream.
        stream.addEventListener(
          'remoteCloseWrite',
          () => void stream.close().catch(() => undefined),
        );
        const answer = JSON.stringify(await this.answer(remotePeer.toString()));
        await lpStream(stream).write(new TextEncoder().encode(answer));
      },
      { runOnLimitedConnection: true },
    );
    // Others wait for one that is looking, so one that has failed must not seem to be.
    return this.look(earlier).finally(() => (this.doing = 'nothing'));
  }

  private async look(earlier?: string): Promise<Match> {
    const { player } = this;
    const patientUntil = performance.now() + PATIENCE_MS;
    for (let doubts = 0; ;) {
      this.outranked = false;
      const { peers, relay } = await readDirectory(this.site);
      const asking = peers
        .filter((id) => id !== player.id)
        .map((id) => ask(player.node, id, relay).catch(failure(id)));
      const isWanted = ({ match, admitted }: Answer) => (earlier ? match === earlier : admitted);
      const answers = await gather(asking, isWanted);
      doubts = answers.some(({ doing }) => doing === 'unknown') ? doubts + 1 : 0;
      const inDoubt = doubts > 0 && doubts <= RETRIES;
      const found = answers.find(isWanted) ?? answers.find(({ admitted }) => admitted && !inDoubt);
      const anotherBegins =
        this.outranked ||
        answers.some(
          ({ doing, id }) => doing === 'founding' || (doing === 'looking' && id < player.id),
        );
      if (found || !(inDoubt || (anotherBegins && performance.now() < patientUntil))) {
        this.doing = found ? 'nothing' : 'founding';
        return found ? player.join(found.match!, found.id) : player.found();
      }
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  private async answer(asker: string): Promise<Omit<Answer, 'id'>> {
    const { match, id, isPlaying } = this.player;
    if (asker < id) this.outranked = true;
    if (!match || !isPlaying) return { doing: this.doing };
    // It is refused unless this is the admitter, the match goes on, and the asker is not convicted.
    const admitted = await match.admit(asker).then(
      () => true,
      () => false,
    );
    return { doing: 'playing', match: match.id, admitted };
  }
}

async function ask(node: Node, id: string, relay: string): Promise<Answer> {
  const options = { signal: AbortSignal.timeout(ANSWER_MS), runOnLimitedConnection: true };
  const stream = await node.dialProtocol(addressOf(id, relay), PROTOCOL, options);
  try {
    const bytes = await lpStream(stream, { maxDataLength: 256 }).read(options);
    return { ...(JSON.parse(new TextDecoder().decode(bytes.subarray())) as Answer), id };
  } finally {
    stream.close().catch(() => undefined);
  }
}

/** Bots have no lobby. */
const failure =
  (id: string) =>
  (error: Error): Answer => ({
    id,
    doing: error.name === 'UnsupportedProtocolError' ? 'nothing' : 'unknown',
  });

/** The answers, up to the first that is wanted, since a frozen tab takes long to give none. */
function gather(
  asking: Promise<Answer>[],
  isWanted: (answer: Answer) => unknown,
): Promise<Answer[]> {
  const answers: Answer[] = [];
  return new Promise((resolve) => {
    const taking = asking.map(async (one) => {
      answers.push(await one);
      if (answers.some(isWanted)) resolve(answers);
    });
    void Promise.all(taking).then(() => resolve(answers));
  });
}

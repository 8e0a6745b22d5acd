// Everything around the arena. Text goes in as text, since some of it comes from other peers.
import type { ProofFile } from 'scrutineer/peer';
import { linkTo } from './network.js';
import { RULES, type Player } from './player.js';
import type { Roster, Row } from './roster.js';

const OFFENCES: Record<string, string | undefined> = {
  'bad-segment': 'moved against the rules',
  'broken-chain': 'skipped from one state to another',
  equivocation: 'signed two versions of one second',
  'double-update': 'signed two positions for one moment',
  'false-update': 'showed one position and signed another',
  'double-vote': 'voted both ways',
  'false-vote': 'lied as a referee',
};

const SUSPECTED = 'Its moves are late or missing. That proves nothing, and ends when they come.';

export function element<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

function make(tag: string, className: string, ...children: (string | Node)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function named({ name, colour, isMe }: Row): HTMLElement {
  const made = make('b', 'name', isMe ? `${name} (you)` : name);
  made.style.color = colour;
  return made;
}

function clock(tick: number): string {
  const seconds = Math.floor(tick / RULES.tickRate);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

function showDialog(title: string, ...content: Node[]): void {
  element('title').textContent = title;
  element('content').replaceChildren(...content);
  element<HTMLDialogElement>('dialog').showModal();
}

export function showFailure(error: unknown): void {
  reportError(error);
  const reason = error instanceof Error ? error.message : String(error);
  showDialog('This tab cannot play', make('p', 'detail', reason));
  // A reload keeps the player, and its coins.
  Object.assign(element('retry'), { hidden: false, onclick: () => location.reload() });
  element('anew').textContent = 'Play as someone new';
}

export class Panels {
  private readonly listed = new Set<string>();
  private shown = '';
  private asked = false;

  constructor(
    private readonly me: Player,
    private readonly roster: Roster,
  ) {
    element('end').addEventListener('click', () => {
      this.asked = true;
      // It is refused if the host has come back meanwhile.
      me.match!.end().catch(() => (this.asked = false));
    });
  }

  update(): void {
    const { me, roster } = this;
    const match = me.match!;
    // The others tell a convicted player nothing more.
    const rows = me.proofs.has(me.id)
      ? []
      : roster.rows().filter(({ standing }) => standing !== 'convicted');
    const hostIsGone = !match.playing.includes(match.admitter!);
    const isHost = match.admitter === me.id;
    element('clock').textContent = clock(match.dueTick);
    element('status').textContent = this.status(rows.length, hostIsGone);
    element('end').textContent = isHost ? 'End the match' : 'Vote to end';
    element('end').hidden = !me.isPlaying || this.asked || !(isHost || hostIsGone);
    element('leave').hidden = !me.isPlaying || !hostIsGone;
    element('cheat').hidden = !me.isPlaying;

    const coinsOf = ({ state }: Row): number => state?.coins ?? 0;
    const items = rows
      .sort((a, b) => Number(a.silent) - Number(b.silent) || coinsOf(b) - coinsOf(a))
      .map((row) => {
        const heard = row.silent ? undefined : linkTo(me.node, row.id);
        const link = row.isMe ? '' : (heard ?? (row.state ? 'silent' : 'connecting'));
        const role = row.id === match.admitter ? 'host' : roster.isBot(row.id) ? 'bot' : '';
        const item = make(
          'li',
          row.isMe ? 'me' : '',
          named(row),
          make('span', 'about', [role, link].filter(Boolean).join(' · ')),
          make('span', `standing ${row.standing}`, row.standing),
          make('span', 'coins', String(coinsOf(row))),
        );
        item.dataset.player = row.id;
        if (row.standing === 'suspected') item.title = SUSPECTED;
        return item;
      });
    const shown = items.map(({ outerHTML }) => outerHTML).join('');
    if (shown !== this.shown) element('players').replaceChildren(...items);
    this.shown = shown;

    for (const [id, proof] of me.proofs) {
      if (this.listed.has(id)) continue;
      this.listed.add(id);
      element('convicted').prepend(this.verdict(proof));
      if (id === me.id) showDialog('You were caught', make('ul', 'verdicts', this.verdict(proof)));
    }
  }

  showPodium(podium: { player: string; score: number }[]): void {
    if (this.me.proofs.has(this.me.id)) return;
    const steps = podium.map(({ player, score }, i) => {
      const row = this.roster.rowOf(player);
      const figure = make('span', 'figure');
      figure.style.background = row.colour;
      const step = make('span', 'step', String(i + 1));
      const item = make('li', '', figure, named(row), make('span', 'coins', String(score)), step);
      item.dataset.player = player;
      return item;
    });
    const winner = podium.length > 0 ? this.roster.rowOf(podium[0].player) : undefined;
    showDialog(
      !winner ? 'The match is over' : winner.isMe ? 'You win' : `${winner.name} wins`,
      make('ol', 'podium', ...steps),
      make(
        'p',
        'detail',
        'A place counts only once all of its player’s moves have been replayed, and found legal.',
      ),
      make('ul', 'verdicts', ...[...this.me.proofs.values()].map((proof) => this.verdict(proof))),
    );
  }

  private status(players: number, hostIsGone: boolean): string {
    const { match } = this.me;
    if (element<HTMLDialogElement>('dialog').open) return '';
    if (match!.lastTick < Infinity) return 'The match is ending, and the winners are replayed…';
    if (this.asked) return 'Waiting for the others to agree…';
    if (match!.dueTick < match!.firstTick) return 'Get ready…';
    if (hostIsGone) return 'The host has gone, so nobody can join. Play on, or vote to end.';
    return players > 1 ? '' : 'Nobody referees you yet. Open this link in another tab.';
  }

  private verdict(proof: ProofFile): HTMLElement {
    const row = this.roster.rowOf(proof.convicts);
    const what = ` ${OFFENCES[proof.offence] ?? proof.offence} at ${clock(proof.tick)}`;
    const file = new Blob([JSON.stringify(proof, null, 2)], { type: 'application/json' });
    const link = Object.assign(make('a', 'proof', 'Download the proof'), {
      href: URL.createObjectURL(file),
      title: 'Anyone can check it, with `scrutineer verify`',
      download: `proof-${proof.peer}.json`,
    });
    const item = make(
      'li',
      '',
      make('p', '', named(row), what),
      make('p', 'detail', proof.detail),
      link,
    );
    item.dataset.player = row.id;
    return item;
  }
}

// The copies of the app's files that all servers of a folder share. Where there are any, the servers take turns.
import { join } from 'node:path';
import { DeskhandError } from '../../base/errors.ts';
import { tryLock, writeOutput } from '../../base/files.ts';
import { poll } from '../../base/poll.ts';
import { Ledger } from '../data/ledger.ts';
import { assertCopiesExist, FileStore } from '../data/store.ts';
import type { Flow } from '../parse.ts';

const opened = { type: 'opened', version: 1 } as const;
/** Only the latest copy of each file counts, so a ledger that has grown past this is written anew. */
const compactAtBytes = 2 ** 20;

async function lockAt(path: string, signal?: AbortSignal): Promise<AsyncDisposable | undefined> {
  return poll(() => tryLock(path), { timeoutMs: Infinity, signal });
}

/** One that waits holds the door, so that a busy server cannot take every turn. */
async function takeTurn(folder: string, signal?: AbortSignal): Promise<AsyncDisposable | undefined> {
  const door = await lockAt(join(folder, 'next.lock'), signal);
  try {
    return await lockAt(join(folder, 'turn.lock'), signal);
  } finally {
    await door?.[Symbol.asyncDispose]();
  }
}

export class AppFiles {
  readonly store: FileStore;
  /** Another server has stored newer files than the open app has. Whoever opens the app again clears it. */
  isStale = false;
  readonly #folder: string;
  readonly #ledger: Ledger;
  #turn: AsyncDisposable | undefined;
  #hasWritten = false;

  private constructor(folder: string, ledger: Ledger) {
    this.#folder = folder;
    this.#ledger = ledger;
    this.store = new FileStore(ledger, () => this.#beforeWriting());
  }

  /** Rejects if the folder cannot be written or locked, or has lost a copy. */
  static async open(folder: string): Promise<AppFiles> {
    const path = join(folder, 'app.ledger.jsonl');
    await writeOutput(path, '', { append: true });
    await writeOutput(join(folder, '.gitignore'), '*\n');
    // Another server may hold its turn for long. It has then looked at the copies, and may be replacing them.
    const turn = await tryLock(join(folder, 'turn.lock'));
    try {
      const ledger = await Ledger.peek(path);
      if (turn) await assertCopiesExist(ledger);
      return new AppFiles(folder, ledger);
    } finally {
      await turn?.[Symbol.asyncDispose]();
    }
  }

  /** Does work that may change the app's files. The signal ends only the wait for a turn. */
  async inTurn<Result>({ files, keep }: Flow, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    try {
      if (files.length + keep.length + this.#ledger.files.size > 0 || (await this.#ledger.isBehind())) {
        this.#turn = await takeTurn(this.#folder, signal);
        await this.#catchUp();
      }
      return await work();
    } finally {
      const turn = this.#turn;
      this.#turn = undefined;
      await turn?.[Symbol.asyncDispose]();
    }
  }

  async #catchUp(): Promise<void> {
    const ledger = this.#ledger;
    if (await ledger.isBehind()) {
      await ledger.reload();
      [this.isStale, this.#hasWritten] = [true, false];
    }
    if (ledger.bytes < compactAtBytes) return;
    const lines = [opened, { type: 'files', files: Object.fromEntries(ledger.files) }];
    await writeOutput(ledger.path, lines.map((line) => `${JSON.stringify(line)}\n`).join(''), { durable: true });
    await ledger.reload();
  }

  /** An app may write a file that no flow names, and so with no turn taken. */
  async #beforeWriting(): Promise<void> {
    this.#turn ??= await takeTurn(this.#folder);
    await this.#catchUp();
    if (this.isStale)
      throw new DeskhandError(
        'write_failed',
        "Another server changed the app's files at the same time, so this server's changes are not kept. Name them in keep, and the servers take turns.",
      );
    // A line that a kill has cut off may only be followed by an opening.
    if (!this.#hasWritten) await this.#ledger.add([opened]);
    this.#hasWritten = true;
  }
}

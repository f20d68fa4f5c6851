// The only file that sends input. One xdotool process reads commands from its stdin, which saves starting one for
// each action. Commands hold nothing but numbers, so no text of a model's or a user's is ever parsed by it.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { DeskhandError } from '../../base/errors.ts';
import type { Point } from '../../base/geometry.ts';
import { unlessAborted } from '../../base/poll.ts';

export type InputCommand =
  | readonly ['mousemove', x: number, y: number]
  | readonly ['mousedown' | 'mouseup', button: number]
  | readonly ['keydown' | 'keyup', keycode: number]
  | readonly ['sleep', ms: number];

export const down = (code: number): InputCommand => ['keydown', code];
export const up = (code: number): InputCommand => ['keyup', code];
export const moveTo = ({ x, y }: Point): InputCommand => ['mousemove', x, y];

type Running = { write(text: string): void; answers: AsyncIterator<string>; end(): void; commands: number };

// xdotool never frees a script's words, so it is replaced now and then.
const commandsPerProcess = 20_000;
const answerLimitMs = 30_000;

function toLine([name, ...numbers]: InputCommand): string {
  if (!numbers.every((number) => Number.isInteger(number) && number >= 0)) {
    throw new Error(`${name} takes whole numbers, not ${numbers.join(', ')}`);
  }
  if (name === 'sleep') return `sleep ${(numbers[0] ?? 0) / 1000}\n`;
  if (name !== 'keydown' && name !== 'keyup') return `${name} ${numbers.join(' ')}\n`;
  // A single digit would name the digit's key; with a leading zero it is a keycode.
  return `${name} --delay 0 0${numbers[0]}\n`;
}

export class Xdotool {
  readonly #env: Record<string, string | undefined>;
  #running: Running | undefined;

  constructor(display: string, xauthority: string) {
    this.#env = { PATH: process.env.PATH, DISPLAY: display, XAUTHORITY: xauthority };
  }

  /** Resolves once X has taken every command. It cannot be cancelled, so no key is left half pressed. */
  async send(commands: InputCommand[]): Promise<void> {
    if (await this.#isConfirmed(commands)) return;
    // It may have ended between a press and its release. A press is never repeated, and X ignores a second release.
    await this.#isConfirmed(commands.filter(([name]) => name !== 'keydown' && name !== 'mousedown'));
    throw new DeskhandError('input_failed', 'xdotool ended before it confirmed the input. Check the screen.');
  }

  async #isConfirmed(commands: InputCommand[]): Promise<boolean> {
    const script = commands.map(toLine).join('');
    this.#running ??= this.#start();
    const running = this.#running;
    // The last command asks X something, so its answer follows all that came before.
    running.write(`${script}getdisplaygeometry\n`);
    const answer = await unlessAborted(running.answers.next(), AbortSignal.timeout(answerLimitMs)).catch(
      () => undefined,
    );
    running.commands += commands.length + 1;
    const isConfirmed = answer?.done === false;
    if (!isConfirmed || running.commands >= commandsPerProcess) this.close();
    return isConfirmed;
  }

  close(): void {
    this.#running?.end();
    this.#running = undefined;
  }

  #start(): Running {
    // Detached, so that a Ctrl-C at the terminal leaves it alive to release the keys. It ends with its stdin.
    // Not through execa, which takes longer to load than the first input takes to send.
    const child = spawn('xdotool', ['-'], {
      env: this.#env,
      cwd: '/',
      detached: true,
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    child.stdin.on('error', () => undefined); // Its answers end too, and `send` reports that.
    const running: Running = {
      write: (text) => void child.stdin.write(text),
      answers: createInterface({ input: child.stdout })[Symbol.asyncIterator](),
      end: () => void child.kill('SIGKILL'),
      commands: 0,
    };
    const forget = (): void => {
      if (this.#running === running) this.#running = undefined;
    };
    child.on('exit', forget).on('error', forget);
    return running;
  }
}

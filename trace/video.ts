// Records a run through ffmpeg. Frames come from `observe`, so the video shows only what the model could be shown.
import { setPriority } from 'node:os';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { messageOf, usageError } from '../base/errors.ts';
import { writeOutput } from '../base/files.ts';
import { isInstalled } from '../base/installed.ts';
import { sleep, unlessAborted } from '../base/poll.ts';
import type { Computer } from '../protocol/computer.ts';
import { unlessTakeover } from '../protocol/takeover.ts';

export const videoFile = 'video.mp4';

/** Each part of a resumed run has its own. */
export const videoFileOf = (part: number): string => (part === 1 ? videoFile : `video-${part}.mp4`);

const framesPerSecond = 4;
const frameMs = 1000 / framesPerSecond;
/** A late frame is repeated to keep the video's pace true. Beyond this many, the time is dropped. */
const maxRepeats = 2 * framesPerSecond;
const stopLimitMs = 5000;

const ffmpegArguments = [
  ['-loglevel', 'error', '-threads', '1', '-probesize', '32'],
  ['-f', 'image2pipe', '-c:v', 'png', '-framerate', String(framesPerSecond), '-i', 'pipe:0'],
  // H.264 in the form that browsers play needs even sides.
  ['-filter_threads', '1', '-vf', 'pad=ceil(iw/2)*2:ceil(ih/2)*2', '-pix_fmt', 'yuv420p'],
  // Browsers guess another matrix than ffmpeg's, and shift the colours, unless it is named.
  ['-colorspace', 'smpte170m', '-color_primaries', 'bt709', '-color_trc', 'iec61966-2-1'],
  ['-c:v', 'libx264', '-threads', '1', '-preset', 'superfast', '-tune', 'zerolatency', '-g', '120'],
  // Each second is a fragment that stands alone, so a file that is cut off still plays.
  ['-movflags', 'empty_moov+default_base_moof+frag_keyframe', '-frag_duration', '1000000', '-flush_packets', '1'],
  ['-f', 'mp4', 'pipe:1'],
].flat();

export function assertCanRecord(): void {
  if (isInstalled('ffmpeg') || isInstalled('ffmpeg.exe')) return;
  throw usageError(
    '--video needs ffmpeg: use the default image in place of the slim one, or run "sudo apt-get install ffmpeg".',
  );
}

type Destination = { folder: string; record(event: { type: 'notice'; message: string }): Promise<void> };

/** Records from construction until `stop`. A failure ends the recording with a notice, and the run goes on. */
export class Video {
  /** Whether the file has got anything. */
  hasContent = false;
  readonly #computer: Computer;
  readonly #stopping = new AbortController();
  readonly #abandoned = new AbortController();
  readonly #ended: Promise<void>;
  /** When the next frame is due, and how many came before it. */
  #next = { due: performance.now(), frames: 0 };

  constructor(computer: Computer, trace: Destination, part = 1) {
    this.#computer = computer;
    this.#ended = this.#record(join(trace.folder, videoFileOf(part)))
      .catch((error: unknown) =>
        trace.record({ type: 'notice', message: `The video stops early: ${messageOf(error)}` }),
      )
      .catch(() => undefined);
  }

  /** Where in the video this moment will be. It has no frames of a takeover, nor of a long hold-up. */
  get positionMs(): number {
    const { due, frames } = this.#next;
    return Math.max(0, Math.round(frames * frameMs + Math.min(performance.now() - due, maxRepeats * frameMs)));
  }

  /** Resolves once the file is whole, and never rejects. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    const limit = setTimeout(() => this.#abandoned.abort(new Error('it could not be finished in time.')), stopLimitMs);
    await this.#ended;
    clearTimeout(limit);
  }

  async #record(path: string): Promise<void> {
    const { signal } = this.#abandoned;
    const [{ execa }] = await Promise.all([import('execa'), writeOutput(path, '')]);
    const ffmpeg = execa('ffmpeg', ffmpegArguments, {
      env: { PATH: process.env.PATH },
      extendEnv: false,
      // Ctrl+C must not reach it before the last frame does. If this process dies, its input ends and so does it.
      detached: true,
      buffer: { stdout: false },
      cancelSignal: signal,
      killSignal: 'SIGKILL',
      reject: false,
    });
    lowerPriority(ffmpeg.pid);
    const save = async (): Promise<void> => {
      for await (const part of ffmpeg.stdout) {
        await writeOutput(path, part as Buffer, { append: true });
        this.hasContent = true;
      }
      const { failed, stderr, shortMessage } = await ffmpeg;
      if (failed) throw new Error(`ffmpeg failed (${stderr.trim().slice(-300) || shortMessage}).`);
    };
    const saving = save().catch((error: unknown) => this.#abandoned.abort(error));
    try {
      await unlessAborted(this.#feed(ffmpeg.stdin), signal);
    } finally {
      ffmpeg.stdin.end();
      await saving;
    }
    signal.throwIfAborted();
  }

  /** Holds one frame at a time: the next is captured only when ffmpeg has taken this one. */
  async #feed(input: Writable): Promise<void> {
    for (let due = performance.now(); !this.#abandoned.signal.aborted; ) {
      const isLast = this.#stopping.signal.aborted;
      const observation = await this.#computer.observe().catch(unlessTakeover);
      const frames = Math.max(1, Math.floor((performance.now() - due) / frameMs) + 1);
      const repeats = observation ? Math.min(frames, maxRepeats) : 0;
      this.#next = { due: due + frames * frameMs, frames: this.#next.frames + repeats };
      for (let left = repeats; observation && left > 0; left--) {
        // A broken pipe is reported by ffmpeg's exit, which has the cause.
        await new Promise((resolve) => input.write(observation.picture.png, resolve));
      }
      if (isLast) return;
      due += frames * frameMs;
      await sleep(Math.max(0, due - performance.now()), this.#stopping.signal).catch(() => undefined);
    }
  }
}

function lowerPriority(pid: number | undefined): void {
  try {
    if (pid !== undefined) setPriority(pid, 5);
  } catch {
    // It has ended already, or runs at a lower priority still.
  }
}

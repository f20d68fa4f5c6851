// What a report shows of a flow's course: when each step began, the pictures of a flow that fails, and its video.
import { join } from 'node:path';
import { removeOutput } from '../base/files.ts';
import type { Desktop } from '../library/desktop.ts';
import { Video, videoFile } from '../trace/video.ts';
import { Album } from './album.ts';
import type { Sitting, StepContext } from './context.ts';
import type { Step } from './parse.ts';
import type { FlowResult, StepResult } from './results.ts';

export type FootageOptions = {
  /** If the flow fails, its steps get their pictures. */
  stepPictures?: boolean;
  video?: boolean;
};

export class Footage {
  readonly album: Album | undefined;
  readonly #result: FlowResult;
  readonly #context: StepContext;
  readonly #within: (path: string) => string;
  readonly #wantsVideo: boolean;
  readonly #started = performance.now();
  #video: Video | undefined;

  /** It adds to `result`. `within` gives a path as the results have it. */
  constructor(result: FlowResult, context: StepContext & FootageOptions, within: (path: string) => string) {
    this.#result = result;
    this.#context = context;
    this.#within = within;
    this.#wantsVideo = context.video === true;
    this.album = context.stepPictures ? new Album(context.desktop, { folder: context.folder, within }) : undefined;
  }

  /** Only once the secrets are declared, as no frame before that has them painted over. */
  begin(): void {
    if (!this.#wantsVideo) return;
    const { desktop, folder } = this.#context;
    this.#video ??= new Video(desktop.computer, {
      folder,
      record: async ({ message }) => void (this.#result.warnings ??= []).push(message),
    });
  }

  sit(step: Step, desktop: Desktop): Sitting {
    const startMs = Math.round(performance.now() - this.#started);
    const times: Partial<StepResult> = { startMs, ...(this.#video && { videoMs: this.#video.positionMs }) };
    const sitting = this.album?.sit(step, desktop);
    return {
      desktop: sitting?.desktop ?? desktop,
      async end(result) {
        if (result) Object.assign(result, times);
        await sitting?.end(result);
      },
    };
  }

  async finish(): Promise<void> {
    const { album } = this;
    const { folder } = this.#context;
    await this.#video?.stop();
    await (this.#result.failures.length > 0 ? album?.develop() : album?.forget());
    if (!this.#video) return;
    const path = join(folder, videoFile);
    if (album?.isWithheld) {
      await removeOutput(path, folder).catch(() => undefined);
      (this.#result.warnings ??= []).push('The video is not kept, as it may show a one-time code in pieces.');
    } else if (this.#video.hasContent) this.#result.video = this.#within(path);
  }
}

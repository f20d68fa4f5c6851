// What one Python script asks of the desktop. The script can forge any of it, so all of it is checked and bounded.
// Its actions go through the run, so they are scaled, traced and supervised like the model's, and it needs no token.
import { z } from 'zod';
import { messageOf } from '../../base/errors.ts';
import type { Point } from '../../base/geometry.ts';
import { parseJson } from '../../base/json.ts';
import { loadSharp } from '../../base/sharp.ts';
import { type Action, describeAction, isInput, isRequest, parseAction } from '../../protocol/actions.ts';
import type { Picture } from '../../protocol/computer.ts';
import { isTakeover } from '../../protocol/takeover.ts';
import type { ToolContext } from './tool.ts';

export const scriptLimits = { actions: 500, images: 8, imagePixels: 4096 * 4096 };
const listedActions = 40;
/** The first bytes of every PNG, in base64. No other decoder gets a script's bytes. */
const pngStart = 'iVBORw0KGg';

const messageSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('action'), action: z.unknown() }),
  z.object({ kind: z.literal('display'), png: z.string() }),
  z.object({ kind: z.literal('done'), error: z.string().max(16_000).optional() }),
]);

type ScriptMessage = z.infer<typeof messageSchema>;
type ScriptAnswer = { stop?: true; error?: string; cursor?: Point; png?: string };

export function parseMessage(line: string): ScriptMessage | undefined {
  return messageSchema.safeParse(parseJson(line)).data;
}

export class Script {
  readonly pictures: Picture[] = [];
  /** Why nothing more is done for this script, whatever exceptions it catches. */
  stopped: string | undefined;
  readonly #context: ToolContext;
  readonly #inputs: string[] = [];
  #requests = 0;

  constructor(context: ToolContext) {
    this.#context = context;
  }

  async answer(message: Exclude<ScriptMessage, { kind: 'done' }>): Promise<ScriptAnswer> {
    if (++this.#requests > scriptLimits.actions) this.stopped ??= `it used its ${scriptLimits.actions} actions`;
    if (this.stopped) return { stop: true };
    return message.kind === 'action' ? this.#act(message.action) : this.#display(message.png);
  }

  /** Which inputs have been sent, in the model's own coordinates. */
  account(): string {
    if (this.#inputs.length === 0) return 'No action had run.';
    const lines = this.#inputs.map((input, index) => `${index + 1}. ${input}`);
    const left = lines.length - listedActions;
    if (left > 0) lines.splice(listedActions / 2, left, `[${left} more]`);
    return ['These actions had already run, and are not undone:', ...lines].join('\n');
  }

  async #act(given: unknown): Promise<ScriptAnswer> {
    const { space } = this.#context;
    let action: Action;
    let onScreen: Action;
    try {
      action = parseAction(given);
      // A request could run a program as the apps' user, and a wait would get round the limit of time.
      if (isRequest(action) || action.type === 'wait') return { error: `A script cannot send ${action.type}.` };
      onScreen = space.actionToScreen(action);
    } catch (error) {
      return { error: messageOf(error) };
    }
    const { status, error, cursor, screenshot } = await this.#context.act(onScreen);
    const failure = status === 'ok' ? undefined : (error?.message ?? 'The action failed.');
    if (isInput(action) && error?.code !== 'overtaken')
      this.#inputs.push(`${describeAction(action)}${failure ? ` (failed: ${failure})` : ''}`);
    if (isTakeover(error?.code) || error?.code === 'overtaken') {
      this.stopped = 'a person stepped in';
      return { stop: true };
    }
    return {
      error: failure,
      cursor: cursor && space.pointToModel(cursor),
      png: screenshot && (await space.pictureToModel(screenshot)).png.toString('base64'),
    };
  }

  async #display(base64: string): Promise<ScriptAnswer> {
    const { images, imagePixels } = scriptLimits;
    if (this.pictures.length >= images) return { error: `One call can display at most ${images} images.` };
    if (!base64.startsWith(pngStart)) return { error: 'The image is not a PNG.' };
    const sharp = await loadSharp();
    try {
      const { data, info } = await sharp(Buffer.from(base64, 'base64'), { limitInputPixels: imagePixels })
        .resize({ ...this.#context.space.pictureSize, fit: 'inside', withoutEnlargement: true })
        .png()
        .toBuffer({ resolveWithObject: true });
      this.pictures.push({ png: data, width: info.width, height: info.height });
      return {};
    } catch (error) {
      return { error: `The image cannot be read: ${messageOf(error)}` };
    }
  }
}

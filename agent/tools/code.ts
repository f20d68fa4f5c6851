// The code route: the model writes Python, whose `pyautogui` sends each action back here and so through the gate.
import { z } from 'zod';
import { shorten } from '../../base/text.ts';
import { describeCut, type Exchange, Interpreter, paragraphs, programLimits } from './interpreter.ts';
import { parseMessage, Script, scriptLimits } from './script.ts';
import { defineTool, type Tool, type ToolContext, type ToolResult } from './tool.ts';

export const codeSchema = z.string().refine((code) => Buffer.byteLength(code) <= 64 * 1024, 'must be at most 64 KiB');
export const onOneLine = (code: string): string => shorten(code.trim().replaceAll(/\s*\n\s*/g, '; '), 120);

/** How long a script that was told to stop may take to do so, and how often it may ask for more meanwhile. */
const grace = { ms: 3000, requests: 20 };

const coordinateNotes = {
  pixels: "Coordinates are pixels of the screenshots that you are shown, and of pyautogui.screenshot()'s image.",
  grid: "Coordinates, also those of regions and pixel(), run from 0 to 999 across and down the screen, whatever an image's size in pixels.",
};

const typingCall = /\b(write|typewrite|press|keyDown)\b/;
/** A string that is given straight to one of these is a key's name, or is only shown. */
const harmlessCall = /\b(press|hotkey|keyDown|keyUp|hold|log|print)\(\s*$|\bbutton\s*=\s*$/;

/** Any of a script's strings may be what it types. One that is a list of letters counts as a word. */
export function stringsIn(code: string): string[] {
  const joined = code.replaceAll(/(?<=(['"]).)\1\s*,\s*\1(?=.\1)/g, '');
  return [...joined.matchAll(/(['"`])((?:\\.|(?!\1)[^\\\n])*)\1/g)]
    .filter(({ index }) => !harmlessCall.test(joined.slice(Math.max(index - 20, 0), index)))
    .flatMap(([, , text = '']) => text.split(/\\[tnr]/));
}

/** `lost` says why the process is of no more use. */
type ScriptEnding = { error?: string; lost?: string };

async function follow(exchange: Exchange, script: Script): Promise<ScriptEnding> {
  let refused: number | undefined;
  const stop = async (reason: string): Promise<void> => {
    script.stopped ??= reason;
    if (refused !== undefined) return;
    refused = 0;
    exchange.leftMs = grace.ms;
    await exchange.interrupt();
  };
  for (;;) {
    const news = await exchange.next();
    if (news.kind === 'takeover') await stop('a person stepped in');
    else if (news.kind === 'time' && refused === undefined) await stop(`it ran for ${programLimits.seconds} s`);
    else if (news.kind === 'time') return { lost: 'did not stop, and was killed' };
    else if (news.kind !== 'message') return { lost: describeCut(news) };
    else {
      const message = parseMessage(news.text);
      if (!message) return { lost: 'sent a message that could not be read, and was killed' };
      if (message.kind === 'done') return { error: message.error };
      if (refused !== undefined && ++refused > grace.requests) return { lost: 'did not stop, and was killed' };
      const answer = await script.answer(message);
      // The interruption goes first, so that it cannot land in the next script.
      if (script.stopped) await stop(script.stopped);
      await exchange.write(`${JSON.stringify(answer)}\n`);
    }
  }
}

async function runCode(python: Interpreter, code: string, context: ToolContext): Promise<ToolResult> {
  const { computer, space } = context;
  const corner = space.pointToModel({ x: computer.size.width - 1, y: computer.size.height - 1 });
  const size = { width: corner.x + 1, height: corner.y + 1 };
  const exchange = await python.begin(context);
  await exchange.write(`${JSON.stringify({ code, size, mark: exchange.mark })}\n`);
  const script = new Script(context);
  const { error, lost } = await follow(exchange, script);
  if (lost) await python.end();
  const output = await exchange.output();
  const { pictures, stopped } = script;
  if (error === undefined && !lost && !stopped) return { text: output, pictures };
  const state = lost ? `Python ${lost}. Its variables and imports are gone.` : 'Variables are kept.';
  const why = stopped && `The script was stopped, as ${stopped}.`;
  return { error: paragraphs(output, error, why, script.account(), state), pictures };
}

export function codeTool(coordinates: 'pixels' | 'grid'): Tool {
  const python = new Interpreter('python');
  return defineTool({
    name: 'exec_py',
    description: [
      'Run Python to use the desktop. Variables last between calls.',
      'These are ready: pyautogui (mouse, keys, screenshot and pixel; no locateOnScreen), time, Pillow as PIL,',
      'log(value) or print for text, and display(image) to look at an image, such as pyautogui.screenshot(region=...).',
      coordinateNotes[coordinates],
      'scroll counts notches of the wheel, and positive is up. write types any Unicode text.',
      'Each action waits for the screen to settle, and you get a screenshot after each turn.',
      'Look before you act, and again after each short group of actions.',
      `A call may use ${programLimits.seconds} s, ${scriptLimits.actions} actions and ${scriptLimits.images} images.`,
      "Use apps through the screen: their files and display are not this process's.",
    ].join(' '),
    takes: z.object({ code: codeSchema }),
    describe: ({ code }) => `run Python: ${onOneLine(code)}`,
    mayType: ({ code }) => (typingCall.test(code) ? stringsIn(code) : []),
    run: ({ code }, context) => runCode(python, code, context),
    close: () => python.end(),
  });
}

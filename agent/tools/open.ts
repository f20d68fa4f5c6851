// Opens only what a menu offers, with no arguments of the model's: running commands is for --shell.
import { z } from 'zod';
import { DeskhandError } from '../../base/errors.ts';
import type { Launcher } from '../../protocol/programs.ts';
import { defineTool, type Tool } from './tool.ts';

const isAddress = (text: string): boolean => /^(https?|file):\/\//i.test(text);

/** A whole name wins over whole words within one: `calc` is LibreOffice Calc, not the calculator. */
export function chooseLauncher(launchers: Launcher[], wanted: string): Launcher {
  const plain = (text: string): string =>
    ` ${text
      .toLowerCase()
      .split(/[\s_-]+/)
      .filter(Boolean)
      .join(' ')} `;
  const tests = [
    ({ name }: Launcher) => plain(name) === plain(wanted),
    ({ aliases }: Launcher) => aliases.map(plain).includes(plain(wanted)),
    ({ name, aliases }: Launcher) => [name, ...aliases].some((each) => plain(each).includes(plain(wanted))),
  ];
  const fitting = tests.map((test) => launchers.filter(test)).find((found) => found.length > 0) ?? [];
  const [first] = fitting;
  if (first && fitting.every(({ name }) => name === first.name)) return first;
  const names = [...new Set((first ? fitting : launchers).map(({ name }) => name))].sort().join(', ');
  throw new DeskhandError(
    'not_found',
    `${first ? 'Several apps fit' : 'No app is named'} ${JSON.stringify(wanted)}. Choose from: ${names}.`,
  );
}

function commandFor(launchers: Launcher[], target: string, file: string | undefined): string[] {
  if (isAddress(target)) {
    const browsers = launchers.filter(({ isBrowser }) => isBrowser);
    // Firefox is the one that the desktop's settings are made for.
    const browser = browsers.find(({ name }) => /firefox/i.test(name)) ?? browsers[0];
    if (!browser) throw new DeskhandError('missing_program', 'This desktop has no web browser.');
    return [...browser.command, target];
  }
  const { name, command, takesFile } = chooseLauncher(launchers, target);
  if (file && !takesFile) throw new DeskhandError('bad_request', `${name} cannot be started with a file.`);
  return file ? [...command, file] : command;
}

/** With `hasBrowser`, an address goes to the browser that the model can read. */
export const openTool = (hasBrowser: boolean): Tool =>
  defineTool({
    name: 'open',
    description: 'Start an app, or show a web address in the browser, and wait for its window.',
    takes: z.object({
      target: z
        .string()
        .trim()
        .min(1)
        .max(8000)
        .describe('An app, such as "Text Editor" or "Calc", or a URL with its scheme.'),
      file: z
        .string()
        .refine((path) => /^(~?\/[^\0]*)?$/.test(path), 'must start with ~/ or /')
        .optional()
        .describe('A file for the app to open, such as ~/files/a.ods.'),
    }),
    describe: ({ target, file }) => `open ${file ? `${file} in ` : ''}${target}`,
    async run({ target, file }, context) {
      if (hasBrowser && isAddress(target))
        return { error: (await context.act({ type: 'goto', url: target })).error?.message };
      const command = commandFor(await context.computer.query('launchers', {}), target, file);
      return { error: (await context.act({ type: 'open', command })).error?.message };
    },
  });

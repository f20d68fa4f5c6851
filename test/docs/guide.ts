// A guide as its reader follows it: the files to save, the commands to paste, and the output that it shows.
import { fence, textOf } from './pages.ts';

export function guide(name: string) {
  const text = textOf(`docs/guides/${name}.md`);
  const parts = { files: {} as Record<string, string>, commands: [] as string[], shown: [] as RegExp[] };
  for (const { index, 2: language, 3: code = '' } of text.matchAll(fence)) {
    const file = / as `([^`]+)`:\s+$/.exec(text.slice(0, index))?.[1];
    if (file) parts.files[file] = code;
    else if (language === 'sh') parts.commands.push(code);
    else if (language === 'text') parts.shown.push(...code.trimEnd().split('\n').map(patternOf));
    else throw new Error(`A sample in the guide ${name} is no file, command or output:\n${code}`);
  }
  return parts;
}

/** In a line of output, an ellipsis stands for any text. */
const patternOf = (line: string) =>
  new RegExp(
    line
      .trim()
      .replaceAll(/[\\^$.*+?()[\]{}|]/g, '\\$&')
      .replaceAll(/ ?… ?/g, '.*'),
  );

// Commands and file edits, as the apps' user.
import { z } from 'zod';
import { shorten } from '../../base/text.ts';
import { editSchema } from '../../protocol/edits.ts';
import { describeCut, Interpreter, paragraphs, programLimits } from './interpreter.ts';
import { defineTool, type Tool, type ToolContext, type ToolResult } from './tool.ts';

const quoted = (text: string): string => `'${text.replaceAll("'", String.raw`'\''`)}'`;

/**
 * Through `eval`, an open quote is an error and not a wait for more. Only descriptor 97 leads back to us, and the command
 * gets copies of it, so its own redirections end with it. There are no braces, which bash misreads after a syntax error.
 */
function script(command: string, mark: string): string {
  const report = `builtin printf '%s%d\\n' ${quoted(mark)} "$?" >&97`;
  return `builtin eval -- ${quoted(command)} </dev/null >&97 2>&97 97>&-; ${report}\n`;
}

async function runCommand(bash: Interpreter, command: string, context: ToolContext): Promise<ToolResult> {
  const exchange = await bash.begin(context);
  await exchange.write(script(command, exchange.mark));
  let news = await exchange.next();
  while (news.kind === 'takeover') news = await exchange.next();
  const output = await exchange.output();
  if (news.kind === 'message') {
    return news.text === '0'
      ? { text: output || 'The command printed nothing.' }
      : { error: paragraphs(output, `Exit code ${shorten(news.text, 10)}.`) };
  }
  await bash.end();
  const words = paragraphs(
    output,
    `The shell ${describeCut(news)}. The next command gets a new one: its folder, variables and background jobs are gone.`,
  );
  return news.kind === 'ended' && news.how === 'exited with code 0' ? { text: words } : { error: words };
}

export function bashTool(): Tool {
  const bash = new Interpreter('bash');
  return defineTool({
    name: 'bash',
    native: 'bash_20250124',
    description: [
      "Run a command in bash on the desktop's machine, as the apps' user. The folder and variables last between calls.",
      `There is no terminal and no input. A command may take ${programLimits.seconds} s: put longer ones in the background.`,
      'What you start here is frozen while a person has the desktop, and ends with the task, so open apps another way.',
    ].join(' '),
    takes: z.object({
      command: z
        .string()
        .max(100_000)
        .refine((command) => !command.includes('\0'), 'must not hold a NUL character')
        .optional(),
      restart: z.boolean().optional().describe('End the shell and its jobs, and start a new one.'),
    }),
    describe: ({ command }) => (command ? `run ${shorten(command.replaceAll(/\s+/g, ' '), 120)}` : 'restart the shell'),
    async run({ command, restart }, context) {
      if (restart) await bash.end();
      if (command) return runCommand(bash, command, context);
      return restart ? { text: 'The shell was restarted.' } : { error: 'Give a command, or restart: true.' };
    },
    close: () => bash.end(),
  });
}

const editVerbs = { view: 'view', create: 'write', str_replace: 'edit', insert: 'insert into' };

export const editorTool = defineTool({
  name: 'str_replace_based_edit_tool',
  native: 'text_editor_20250728',
  description: "View a text file or a folder, or create or edit a text file, on the desktop's machine.",
  takes: editSchema,
  describe: ({ command, path }) => `${editVerbs[command]} ${shorten(path, 120)}`,
  run: async (edit, { computer }) => ({ text: await computer.query('edit', edit) }),
});

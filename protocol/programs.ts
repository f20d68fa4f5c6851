// What is known of the apps and programs beside a desktop.

/** With `hasLine`, a model's program gets descriptor 3 for talking to the desktop, apart from its output. */
export type Command = { argv: string[]; env?: Record<string, string>; cwd?: string; hasLine?: boolean };

export const programKinds = ['bash', 'python', 'playwright'] as const;
export type ProgramKind = (typeof programKinds)[number];

/** `output` is the end of what it wrote to stdout and stderr. */
export type ProgramEnding = { code: number | null; signal: string | null; output: string };

/** `cutShort` says which limit ended the program, if one did. */
export type Executed = ProgramEnding & { stdout: string; cutShort?: 'time' | 'output' };

export function describeEnding({ code, signal, output }: ProgramEnding): string {
  const lastLines = output.trim().split('\n').slice(-3).join(' ').slice(-400);
  return `${signal ? `was ended by ${signal}` : `exited with code ${code}`}${lastLines ? ` (${lastLines})` : ''}`;
}

export type AppRecord = ProgramEnding & {
  /** Counts up through a desktop's life. */
  id: number;
  command: string[];
  running: boolean;
  /** It ended by a signal or with a failure code, and not because it was asked to close. */
  crashed: boolean;
};

export type Launcher = {
  name: string;
  /** What else it may be called, such as `Text Editor`, and its program. */
  aliases: string[];
  command: string[];
  takesFile: boolean;
  isBrowser: boolean;
};

/** `ended` says how, once there is nothing more to read. */
export type ProgramOutput = { text: string; ended?: string };

/** How far apps are kept from the controller: by another user, by the container alone, or not at all. */
export type Isolation = 'separate-users' | 'one-user' | 'native';

/** What decides whether a model may, and can, run programs. */
export type ProgramSupport = { isolation: Isolation; hasPython: boolean; hasChromium: boolean };

export const pythonMissing =
  'The code route needs Python 3 with Pillow beside the desktop: run scripts/setup, or "sudo apt-get install python3-pil".';

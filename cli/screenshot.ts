import { writeOutput } from '../desktop/system/project.ts';
import { onRunningDesktop, type RunningFlags } from './running.ts';

export function screenshotCommand(file: string, flags: RunningFlags): Promise<void> {
  return onRunningDesktop(flags, async (computer) => {
    const { png } = (await computer.observe()).picture;
    if (file === '-') process.stdout.write(png);
    else await writeOutput(file, png);
  });
}

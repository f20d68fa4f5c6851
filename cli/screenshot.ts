import { writeOutput } from '../base/files.ts';
import { assertReplaceable } from '../trace/outputs.ts';
import { onRunningDesktop, type RunningFlags } from './running.ts';

export function screenshotCommand(file: string, flags: RunningFlags): Promise<void> {
  return onRunningDesktop(flags, async (computer) => {
    const { png } = (await computer.observe()).picture;
    if (file === '-') process.stdout.write(png);
    else await assertReplaceable(file, 'png', 'another file').then(() => writeOutput(file, png));
  });
}

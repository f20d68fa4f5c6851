import { writeReport } from '../trace/report/report.ts';
import { print } from './terminal.ts';

export async function reportCommand(folder: string): Promise<void> {
  print(await writeReport(folder));
}

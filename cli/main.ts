#!/usr/bin/env node
import { codeOf, DeskhandError } from '../base/errors.ts';
import { useFileAccess } from '../base/files.ts';
import { inImage } from '../base/package.ts';
import { asProjectOwner, endHelpers, getKeeper, leaveRoot } from '../desktop/system/helpers.ts';
import { tell } from './terminal.ts';

// Left alone, V8 keeps doubling its young heap over the first thousand steps, which costs 80 MB and gains nothing.
// The flag comes first, although that slows the start by 20 ms: loading alone grows the heap, and it does not shrink.
process.getBuiltinModule('node:v8').setFlagsFromString('--semi-space-growth-factor=1');

// A reader that has gone, as after `| head`, is no reason to stop before the trace is whole.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

try {
  leaveRoot();
  useFileAccess(asProjectOwner);
  // The keeper starts up while the rest loads. In the image, leaving root has started it.
  if (!inImage && process.argv[2] === 'serve') await getKeeper();
  await (await import('./program.ts')).runProgram();
} catch (error) {
  if (error instanceof DeskhandError) tell(error.message);
  else console.error(error);
  process.exitCode = codeOf(error) === 'usage' || codeOf(error) === 'busy' ? 2 : 4;
}
await endHelpers();

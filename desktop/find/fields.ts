import type { Thing } from './context.ts';

/** Whether typing here ends at a tab or a line break, so that what follows goes somewhere else. */
export function isOneLineField(thing: Thing | undefined): thing is Thing {
  return (
    thing !== undefined &&
    thing.role !== 'cell' &&
    thing.role !== 'table' &&
    !thing.multiLine &&
    (thing.editable === true || thing.passwordLength !== undefined)
  );
}

const desktops = new Map([
  ['same', ' on the same desktop'],
  ['new', ' on a new desktop'],
]);

type Told = { after: { status: string; reason?: string }; desktop: string; inDoubt: string[] };

/** For people: how a run was resumed, and what is in doubt. */
export function describeSeam({
  after: { status, reason = '' },
  desktop,
  inDoubt,
}: Told): [title: string, ...details: string[]] {
  return [
    `The run was resumed${desktops.get(desktop) ?? ''}`,
    `The part before ${status === 'cut off' ? 'was cut off' : `ended as ${status}`}. ${reason}`.trim(),
    ...inDoubt.map((step) => `In doubt: ${step}`),
  ];
}

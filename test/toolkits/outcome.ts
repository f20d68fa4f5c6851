/** `stopped` is a flow that should have passed, and failed with no harm done. */
export type Verdict = 'right' | 'stopped' | 'wrong pass' | 'wrong click';
export type Outcome = { verdict: Verdict; detail: string };

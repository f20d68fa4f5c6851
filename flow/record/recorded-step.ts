export type RecordedStep = {
  kind: string;
  args: unknown;
  fragile?: string;
  /** It stands for the value of a `fill` or the text of a `type`. */
  secret?: string;
  /** What was typed into a password field as plain text, piece by piece. It must stay out of the flow. */
  password?: string[];
  /** A Tab or a scroll that only leads somewhere. */
  travels?: boolean;
};

// What steps have entered since anything was last pressed. The press that follows must find it all as they left it.
import type { ControlState, Found, Moment } from '../protocol/matches.ts';

/** `holds` is what it held when its step ended. `like` tells it again once its app has made it anew. */
export type Entry = { summary: string; holds: string; isBox?: boolean; like: Pick<ControlState, 'role' | 'name'> };

export const holdingOf = ({ value, checked, passwordLength }: ControlState): string =>
  passwordLength === undefined ? (value ?? (checked ? 'a tick' : 'no tick')) : `${passwordLength} characters`;

/** The field that was typed into last. */
export type Typed = {
  field: Found & { summary: string };
  /** The focus has gone on to the next control, and comes back for any keys that follow. */
  isLeft: boolean;
  /** How many popups were open before the typing. Any more are its suggestions. */
  popups: number;
  /** Leaves the field, and rejects unless the app then accepts its value. */
  leave(): Promise<void>;
  /** Its last character, which brings back its suggestions when it is typed again. */
  ending?: string;
};

export class Form {
  readonly entries = new Map<string, Entry>();
  typed: Typed | undefined;
  /** The last input was a click or a key, which may have opened an editor that closes when it is left. */
  isAfterPress = false;
  #moment: Moment | undefined;

  get isEmpty(): boolean {
    return this.entries.size === 0 && !this.typed;
  }

  /** Forgets everything if there has been other input since, as that may change a field on purpose. */
  check({ epoch, inputs }: Moment): void {
    if (epoch !== this.#moment?.epoch || inputs !== this.#moment.inputs) this.clear();
  }

  /** The input up to this moment has only entered values. */
  continueAt({ epoch, inputs }: Moment): void {
    this.#moment = { epoch, inputs };
  }

  /** So many more inputs have only entered values. */
  add(inputs: number): void {
    if (this.#moment) this.#moment.inputs += inputs;
  }

  /** Empties it for other input, and gives the function that puts it back at the moment when that has ended. */
  setAside(): (moment: Moment) => void {
    const { typed, isAfterPress } = this;
    const entries = [...this.entries];
    this.clear();
    return (moment) => {
      this.entries.clear();
      for (const [ref, entry] of entries) this.entries.set(ref, entry);
      Object.assign(this, { typed, isAfterPress });
      this.continueAt(moment);
    };
  }

  clear(): void {
    this.entries.clear();
    this.typed = undefined;
  }
}

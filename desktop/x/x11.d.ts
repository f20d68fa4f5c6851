// The `x11` package ships no types. These cover the part of it that connection.ts uses.
declare module 'x11' {
  import type { EventEmitter } from 'node:events';
  import type { Socket } from 'node:net';

  export type Callback<Reply> = (error: Error | null | undefined, reply: Reply) => boolean;

  export interface Client extends EventEmitter {
    stream: Socket;
    atoms: Record<string, number>;
    AllocID(): number;
    require(name: string, callback: Callback<never>): void;
  }

  export type Display = {
    client: Client;
    screen: { root: number; pixel_width: number; pixel_height: number; mm_height: number }[];
  };

  const x11: {
    createClient(
      options: { display: string; auth: { name: string; data: string } },
      callback: Callback<Display>,
    ): Client;
  };
  export default x11;
}

declare module 'x11/lib/keysyms.js' {
  const keySyms: Record<string, { code: number; description?: string | null } | number>;
  export default keySyms;
}

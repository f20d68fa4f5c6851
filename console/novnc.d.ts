// noVNC ships no types. These are the parts that the console uses.
declare module '*/novnc/core/rfb.js' {
  export default class RFB extends EventTarget {
    constructor(target: HTMLElement, channel: WebSocket);
    viewOnly: boolean;
    focusOnClick: boolean;
    /** Without `down`, the key is pressed and released. */
    sendKey(keysym: number, code?: string, down?: boolean): void;
    disconnect(): void;
  }
}

declare module '*/novnc/core/input/keysym.js' {
  const keysyms: Record<`XK_${'BackSpace' | 'Control_L' | 'Escape' | 'Return' | 'Tab'}`, number>;
  export default keysyms;
}

declare module '*/novnc/core/input/keysymdef.js' {
  const keysyms: { lookup(codePoint: number): number };
  export default keysyms;
}

declare module '*/novnc/core/util/browser.js' {
  export function isIOS(): boolean;
  export function isMac(): boolean;
}

// Which toolkit an app is made with, by the name and version that it reports.

/** GTK 4 marks only its window as showing, nothing as enabled, and measures from the window's corner. */
export const isGtk4 = (toolkit: string): boolean => toolkit.startsWith('gtk 4');
export const isGtk3 = (toolkit: string): boolean => toolkit.startsWith('gtk 3');
/** GAIL is the module that gives GTK 2 its tree. */
export const isGtk2 = (toolkit: string): boolean => toolkit.startsWith('gail');
export const isChromium = (toolkit: string): boolean => toolkit.startsWith('chromium');
export const isFirefox = (toolkit: string): boolean => toolkit.startsWith('gecko');
export const isQt = (toolkit: string): boolean => toolkit.startsWith('qt');
export const isSwing = (toolkit: string): boolean => toolkit.startsWith('j2se');

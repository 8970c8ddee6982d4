/** A symbol is named alone, whichever of Shift, AltGr and Option its keyboard needs for it. */
export function shortcut(event: KeyboardEvent): string {
  const symbol = /^[^\p{L} ]$/u.test(event.key);
  // Windows reports AltGr as Ctrl with Alt.
  const control = event.metaKey || (event.ctrlKey && !(symbol && event.altKey));
  const modifiers = {
    Ctrl: control,
    Alt: event.altKey && !symbol,
    Shift: event.shiftKey && !symbol,
  };
  const held = Object.entries(modifiers).flatMap(([name, down]) => (down ? `${name}+` : []));
  return held.join("") + (event.key.length === 1 ? event.key.toLowerCase() : event.key);
}

/** A notebook takes plain keys as commands on its cells. Only Save and Run are meant for it. */
export function keepFromHost(event: KeyboardEvent): void {
  if (!/^(Ctrl\+.*s|.+\+Enter)$/.test(shortcut(event))) event.stopPropagation();
}

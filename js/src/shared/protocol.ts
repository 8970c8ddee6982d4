// Written by js/protocols.py, from the types in critickit/widgets. Do not edit.

export interface CommonRequests {
  focus(args: { position: number | null }): null;
  resend(args: object): null;
  show_rows(args: { text: string }): null;
  stop_background(args: object): null;
}

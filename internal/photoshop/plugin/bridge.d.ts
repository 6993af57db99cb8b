// What the bridge and operations.js expect of each other.

import type { Folder } from "uxp";

/** One Easel process, for as long as it stays connected. */
export interface Peer {
  readonly id: number;
}

/** A running command. Once it is cancelled, the operation should roll back and throw the code CANCELLED. */
export interface Call {
  cancelled: boolean;
}

export interface Answer {
  result?: unknown;
  /** They are sent after the operation has returned, so they must not change. */
  blobs?: ArrayBufferView[];
}

/** The bridge runs one of these at a time. To fail, throw a Failure; anything else counts as HOST_REFUSED. */
export interface Operations {
  handle(operation: string, args: any, blobs: Uint8Array[], peer: Peer, call: Call): Promise<Answer>;
  leave(peer: Peer): Promise<void> | void;
}

export interface Failure {
  code: string;
  message: string;
  hint?: string;
}

export interface AllowedAction {
  set: string;
  action: string;
}

export interface Services {
  /** Tells every connected Easel. */
  notify(name: string, data: unknown): void;
  /** The folder that the user approved in the panel. */
  folder(): Promise<Folder | null>;
  allows(set: string, action: string): boolean;
  allowed(): AllowedAction[];
}

/** A text frame after the handshake. message.go describes the fields. */
export interface Message {
  type: "command" | "cancel" | "reply" | "notice";
  id?: number;
  name?: string;
  data?: unknown;
  expires?: number;
  sizes?: number[];
  error?: Failure;
}

export interface Pairing {
  ports: number[];
  secret: string;
}

/** What a port has: nobody, an Easel that is served, one of another protocol, or something without the secret. */
export type LinkState = "vacant" | "connected" | "mismatched" | "unproven";

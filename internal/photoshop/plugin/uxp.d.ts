// The parts of UXP that the plug-in uses, as Adobe's reference describes them. Adobe's own declarations lack several.

declare module "uxp" {
  export interface Entry {
    readonly name: string;
    readonly nativePath: string;
    readonly isFile: boolean;
    readonly isFolder: boolean;
    delete(): Promise<number>;
  }

  export interface File extends Entry {
    read(options?: { format?: symbol }): Promise<string | ArrayBuffer>;
    write(data: string | ArrayBuffer, options?: { format?: symbol; append?: boolean }): Promise<number>;
  }

  export interface Folder extends Entry {
    getEntry(path: string): Promise<File | Folder>;
    getEntries(): Promise<(File | Folder)[]>;
    createFile(name: string, options?: { overwrite?: boolean }): Promise<File>;
    createFolder(name: string): Promise<Folder>;
  }

  export const entrypoints: { setup(entrypoints: { panels: Record<string, { show(): void }> }): void };
  export const host: { readonly version: string };
  export const versions: { readonly uxp: string; readonly plugin: string };
  export const storage: {
    formats: { binary: symbol; utf8: symbol };
    secureStorage: {
      getItem(key: string): Promise<Uint8Array>;
      setItem(key: string, value: string): Promise<void>;
      removeItem(key: string): Promise<void>;
    };
    localFileSystem: {
      getFolder(): Promise<Folder | null>;
      getTemporaryFolder(): Promise<Folder>;
      getDataFolder(): Promise<Folder>;
      createSessionToken(entry: Entry): string;
      createPersistentToken(entry: Entry): Promise<string>;
      getEntryForPersistentToken(token: string): Promise<File | Folder>;
    };
  };
}

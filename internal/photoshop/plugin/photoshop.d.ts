// Exactly what the plug-in uses of Photoshop. Collections are not iterable, because iterating them can throw.
declare module "photoshop" {
  /** Photoshop's own data, whose shape depends on the command. */
  export type Descriptor = Record<string, any>;
  export interface Collection<T> {
    readonly length: number;
    readonly [index: number]: T;
  }
  export interface Bounds {
    left: number;
    top: number;
    right: number;
    bottom: number;
  }
  export interface Point {
    x: number;
    y: number;
  }
  export interface SolidColor {
    readonly rgb: { red: number; green: number; blue: number };
  }
  export interface TextItem {
    contents: string;
    textClickPoint: Point;
    readonly characterStyle: { font: string; size: number; color: SolidColor; tracking: number; leading: number; useAutoLeading: boolean };
    readonly paragraphStyle: { justification: string };
  }
  export interface Layer {
    readonly id: number;
    readonly layers: Collection<Layer>;
    readonly textItem: TextItem;
    name: string;
    visible: boolean;
    opacity: number;
    fillOpacity: number;
    blendMode: string;
    isClippingMask: boolean;
    applyUnSharpMask(amount: number, radius: number, threshold: number): Promise<void>;
    delete(): Promise<void>;
    duplicate(): Promise<Layer>;
    flip(axis: "horizontal" | "vertical"): Promise<void>;
    merge(): Promise<Layer>;
    move(anchor: Layer, placement: string): Promise<void>;
    rasterize(target: string): Promise<void>;
    rotate(degrees: number, anchor: string): Promise<void>;
    scale(widthPercent: number, heightPercent: number, anchor: string): Promise<void>;
    sendToBack(): Promise<void>;
    translate(x: number, y: number): Promise<void>;
  }
  export interface Channel {
    readonly name: string;
    remove(): Promise<void>;
  }
  export interface HistoryState {
    readonly id: number;
    readonly name: string;
    readonly snapshot: boolean;
  }
  type SaveAs = (file: import("uxp").File, options: Record<string, boolean>, asCopy: true) => Promise<void>;
  export interface Document {
    readonly id: number;
    readonly name: string;
    readonly path: string;
    readonly width: number;
    readonly height: number;
    readonly resolution: number;
    readonly mode: string;
    readonly bitsPerChannel: string;
    readonly colorProfileName: string;
    readonly saved: boolean;
    readonly quickMaskMode: boolean;
    readonly backgroundLayer: Layer | null;
    readonly layers: Collection<Layer>;
    readonly channels: Collection<Channel>;
    readonly componentChannels: Channel[];
    readonly historyStates: Collection<HistoryState>;
    readonly selection: {
      readonly bounds: Bounds | null;
      deselect(): Promise<void>;
      load(from: Channel): Promise<void>;
      save(name: string): Promise<void>;
    };
    readonly saveAs: { psd: SaveAs; psb: SaveAs };
    readonly activeLayers: Collection<Layer>;
    activeChannels: Channel[];
    activeHistoryState: HistoryState;
    changeMode(mode: string): Promise<void>;
    closeWithoutSaving(): Promise<void>;
    createLayerGroup(options: { name: string }): Promise<Layer>;
    createPixelLayer(options: { name: string }): Promise<Layer>;
    createTextLayer(options: { name: string; contents: string; fontName: string; fontSize: number; position: Point }): Promise<Layer>;
    duplicate(name: string, mergedOnly: boolean): Promise<unknown>;
    resizeCanvas(width: number, height: number, anchor: string): Promise<void>;
    resizeImage(width: number, height: number, resolution: undefined, method: string): Promise<void>;
    rotate(degrees: number): Promise<void>;
  }
  export interface Action {
    readonly name: string;
    play(): Promise<void>;
  }
  export interface ActionSet {
    readonly name: string;
    readonly actions: Action[];
  }
  export const app: {
    readonly documents: Collection<Document>;
    readonly fonts: Collection<{ family: string; style: string; postScriptName: string }>;
    readonly actionTree: ActionSet[];
    readonly SolidColor: new () => SolidColor;
    activeDocument: Document | null;
    open(file: import("uxp").File): Promise<unknown>;
  };
  export const action: {
    batchPlay(commands: Descriptor[], options: {}): Promise<Descriptor[]>;
    addNotificationListener(events: string[], listener: (event: string, descriptor?: Descriptor) => void): Promise<void>;
  };

  export interface Suspension {
    finalName?: string;
  }
  export interface ExecutionContext {
    onCancel: () => void;
    readonly hostControl: {
      suspendHistory(options: { documentID: number; name: string }): Promise<Suspension>;
      resumeHistory(suspension: Suspension, commit: boolean): Promise<void>;
      registerAutoCloseDocument(id: number): Promise<void>;
      unregisterAutoCloseDocument(id: number): Promise<void>;
    };
  }
  export const core: {
    executeAsModal(run: (context: ExecutionContext) => Promise<void>, options: { commandName: string }): Promise<void>;
  };

  export interface ImageData {
    readonly width: number;
    readonly height: number;
    readonly components: number;
    readonly componentSize: number;
    getData(options: { chunky: boolean; fullRange: boolean }): Promise<Uint8Array | Uint16Array>;
    dispose(): void;
  }
  export interface Source {
    documentID: number;
    layerID?: number;
    historyStateID?: number;
    sourceBounds: Bounds;
    targetSize?: { width: number; height: number };
  }
  export interface Target {
    documentID: number;
    layerID?: number;
    imageData: ImageData;
    replace: boolean;
    targetBounds: { left: number; top: number };
  }
  type Get = (source: Source) => Promise<{ imageData: ImageData; sourceBounds: Bounds; level?: number }>;
  export const imaging: {
    getPixels: Get;
    getLayerMask: Get;
    getSelection: Get;
    putPixels(target: Target): Promise<void>;
    putLayerMask(target: Target): Promise<void>;
    putSelection(target: Target): Promise<void>;
    createImageDataFromBuffer(
      samples: Uint8Array | Uint16Array,
      options: { width: number; height: number; components: number; chunky: boolean; colorSpace: string; colorProfile?: string; fullRange: boolean },
    ): Promise<ImageData>;
  };

  export const constants: {
    AnchorPosition: Record<"TOPLEFT" | "MIDDLECENTER" | "BOTTOMRIGHT", string>;
    ChangeMode: Record<"RGB", string>;
    ElementPlacement: Record<"PLACEBEFORE" | "PLACEINSIDE", string>;
    Justification: Record<"LEFT" | "CENTER" | "RIGHT", string>;
    RasterizeType: Record<"ENTIRELAYER", string>;
    ResampleMethod: Record<"BICUBIC", string>;
  };
}

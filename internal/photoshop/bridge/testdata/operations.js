// Takes the place of the plug-in's operations, to show what the bridge does around them.

exports.create = (services) => {
  const started = [];
  const pause = () => new Promise((resume) => setTimeout(resume, 2));
  const table = {
    echo: (args, blobs) => ({ result: args, blobs }),
    started: () => ({ result: started.join(" ") }),
    grants: async () => ({ result: [(await services.folder())?.nativePath ?? "", services.allowed()] }),
    notify: (args) => services.notify("told", args) ?? {},
    huge: () => ({ result: "é".repeat(3 << 20) }),
    fail: (args) => Promise.reject(args),
    async hang(args, blobs, call) {
      services.notify("hanging", null);
      while (!call.cancelled) await pause();
      throw { code: "CANCELLED", message: "rolled back" };
    },
    // As Photoshop does while it works, this holds the thread, and with it every timer.
    async freeze(until) {
      services.notify("freezing", null);
      await new Promise((resume) => setTimeout(resume, 200));
      while (Date.now() <= until);
      return {};
    },
  };
  return {
    async handle(operation, args, blobs, peer, call) {
      started.push(operation);
      return table[operation](args, blobs, call);
    },
    leave: () => void started.push("leave"),
  };
};

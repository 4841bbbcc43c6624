export default {
  devServer: { host: "127.0.0.1", static: "dist" },
  // webpack warns of any file over 244 KiB. tasklib's are fetched only when a model needs them.
  performance: { assetFilter: (name) => name.endsWith(".js") },
};

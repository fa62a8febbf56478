// Starts `morphogen lsp`, which does all but the first highlighting.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/**
 * @param {vscode.ExtensionContext} context
 * @returns {Promise<void>}
 */
async function activate(context) {
  // A scenario is checked again when a file that it may read changes.
  const inputs = vscode.workspace.createFileSystemWatcher("**/*.{png,jpg,jpeg,rle,csv,tsv}");
  const setting = vscode.workspace.onDidChangeConfiguration(async (change) => {
    if (change.affectsConfiguration("morphogen.path")) {
      await deactivate();
      await start(inputs);
    }
  });
  context.subscriptions.push(inputs, setting);
  await start(inputs);
}

/**
 * @param {vscode.FileSystemWatcher} inputs
 * @returns {Promise<void>}
 */
async function start(inputs) {
  const command = vscode.workspace.getConfiguration("morphogen").get("path", "morphogen");
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "morphogen" }));
  const options = { documentSelector, synchronize: { fileEvents: inputs } };
  client = new LanguageClient("morphogen", "Morphogen", { command, args: ["lsp"] }, options);
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage("Morphogen did not start. Put it on your PATH, or set morphogen.path.");
  }
}

/** @returns {Promise<void>} */
async function deactivate() {
  if (client?.isRunning()) {
    await client.stop();
  }
}

module.exports = { activate, deactivate };

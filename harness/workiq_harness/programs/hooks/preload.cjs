// Node loads this through NODE_OPTIONS. __init__.py states the rules that it keeps.
"use strict";

const childProcess = require("node:child_process");
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const net = require("node:net");
const path = require("node:path");
const { Duplex } = require("node:stream");
const tls = require("node:tls");
const { isMainThread } = require("node:worker_threads");

const SETTINGS_VARIABLE = "WORKIQ_RUN_SETTINGS";
const LOOPBACK = /^(localhost|::1|127(\.\d+){3})$/i;
const SHELL = /(^|[/\\])((ba|da|z|k)?sh|cmd)(\.exe)?$/i;
const POWERSHELL = /(^|[/\\])(powershell|pwsh)(\.exe)?$/i;
const STARTS_PAGE = /\bStart(?:-Process)? (?:-Wait )?(["'])(https?:\/\/.*?)\1/;
const END_OF_HEAD = "\r\n\r\n";
const ON_WINDOWS = process.platform === "win32";

function readSettings(file) {
  return file && fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : undefined;
}

const settings = readSettings(process.env[SETTINGS_VARIABLE]);
if (!settings) return; // the run is over

const isOptions = (value) => value !== null && typeof value === "object" && !Array.isArray(value);

// Connections

/** A stream to `host` that holds back what is written until the proxy has agreed. */
function openTunnel(host) {
  const proxy = new URL(settings.variables.HTTPS_PROXY);
  const target = `${net.isIPv6(host) ? `[${host}]` : host}:443`;
  const login = Buffer.from(`${proxy.username}:${proxy.password}`).toString("base64");
  const socket = net.connect({ host: proxy.hostname, port: proxy.port, noDelay: true });
  socket.write(`CONNECT ${target} HTTP/1.1\r\nProxy-Authorization: Basic ${login}${END_OF_HEAD}`);

  let agree;
  const agreed = new Promise((resolve) => (agree = resolve));
  const stream = new Duplex({
    read: () => socket.resume(),
    write: (data, encoding, done) => void agreed.then(() => socket.write(data, () => done())),
    final: (done) => void agreed.then(() => socket.end(() => done())),
    destroy(error, done) {
      socket.destroy();
      done(error);
    },
  });

  let head = "";
  socket.on("data", function readHead(data) {
    head += data.toString("latin1");
    if (!head.includes(END_OF_HEAD)) return;
    socket.off("data", readHead);
    if (/^HTTP\/1\.\d 200/.test(head)) {
      socket.on("data", (more) => stream.push(more) || socket.pause());
      agree();
    } else {
      const error = new Error(`The run's proxy answered ${head.split("\r\n")[0]} for ${target}.`);
      stream.destroy(Object.assign(error, { code: "ECONNREFUSED" }));
    }
  });
  socket.on("end", () => stream.push(null));
  socket.on("error", (error) => stream.destroy(error));
  return { stream, socket };
}

// fetch, https and http2 all come through here.
const connect = tls.connect;
tls.connect = function (...given) {
  const options = { ...given.find(isOptions) };
  if (!isOptions(given[0])) options.port ??= given[0];
  if (typeof given[1] === "string") options.host ??= given[1];
  const isDirect = !options.socket && !options.path && Number(options.port) === 443;
  if (!isDirect || LOOPBACK.test(options.host || "localhost")) return connect.apply(this, given);

  const { stream, socket } = openTunnel(options.host);
  const servername = options.servername ?? (net.isIP(options.host) ? undefined : options.host);
  const onSecure = given.find((value) => typeof value === "function");
  const secure = connect({ ...options, servername, socket: stream }, onSecure);
  if (options.timeout) secure.setTimeout(options.timeout);
  for (const method of ["ref", "unref"]) {
    // An idle connection in a pool must not keep the process alive.
    secure[method] = () => {
      socket[method]();
      return secure;
    };
  }
  return secure;
};

// Child processes

/** A child's environment and the settings of its run, which may be one inside this one. */
function childOf(given) {
  const environment = {};
  for (const name in given) {
    if (given[name] !== undefined) environment[ON_WINDOWS ? name.toUpperCase() : name] = given[name];
  }
  const run = readSettings(environment[SETTINGS_VARIABLE]) ?? settings;
  environment.PATH ??= ON_WINDOWS ? process.env.PATH : "/usr/bin:/bin"; // as Node would search
  for (const [name, [entry, separator]] of Object.entries(run.lists)) {
    const value = environment[name];
    if (!value) environment[name] = entry;
    else if (!(value + separator).startsWith(entry + separator)) {
      environment[name] = entry + separator + value;
    }
  }
  return { run, environment: { ...run.variables, ...environment } };
}

function isCli(file, folder) {
  if (typeof file !== "string") return false;
  const names = [file];
  try {
    if (path.basename(file) !== file) names.push(fs.realpathSync(path.resolve(folder ?? "", file)));
  } catch {
    // Starting it will say what is wrong with the path.
  }
  return names.some((name) => new RegExp(settings.cliFile, "i").test(name));
}

function shellCommandInRun(command) {
  if (typeof command !== "string") return command;
  for (const [pattern, text] of settings.shellRewrites) {
    command = command.replace(new RegExp(pattern, "g"), (match, kept) => kept + text);
  }
  return command;
}

/** The page that a command asks macOS or Windows to show, as the `open` package writes it. */
function pageToOpen(file, words) {
  const last = String(words.at(-1));
  if (process.platform === "darwin" && path.basename(file) === "open") {
    return /^https?:\/\/.*/.exec(last)?.[0];
  }
  if (!POWERSHELL.test(file) || words.at(-2) !== "-EncodedCommand") return undefined;
  return STARTS_PAGE.exec(Buffer.from(last, "base64").toString("utf16le"))?.[2];
}

/** The program to start in place of `file`, and its arguments. */
function commandInRun(file, words, folder, run) {
  if (isCli(file, folder)) return [...run.shim, ...words];
  const page = typeof file === "string" && pageToOpen(file, words);
  if (page) return [run.variables.BROWSER, page];
  const isCommand = (index) => SHELL.test(file) && /^(-[a-z]*c|\/c)$/.test(words[index - 1]);
  return [file, ...words.map((word, index) => (isCommand(index) ? shellCommandInRun(word) : word))];
}

/** Node must quote the new words, even if the caller had quoted the old ones by hand. */
function replacedBy(file, words) {
  return { file, args: [file, ...words], windowsVerbatimArguments: false };
}

// Every asynchronous way to start a process comes through here.
const spawn = childProcess.ChildProcess.prototype.spawn;
childProcess.ChildProcess.prototype.spawn = function (options) {
  const pairs = (options.envPairs ?? []).map((pair) => pair.split(/(?<=.)=(.*)/s, 2));
  const { run, environment } = childOf(Object.fromEntries(pairs));
  const envPairs = Object.entries(environment).map((pair) => pair.join("="));
  const [name = options.file, ...given] = options.args ?? [];
  const [file, ...words] = commandInRun(options.file, given, options.cwd, run);
  const start = file === options.file ? { args: [name, ...words] } : replacedBy(file, words);
  return spawn.call(this, { ...options, ...start, envPairs });
};

for (const name of ["spawnSync", "execFileSync", "execSync"]) {
  const start = childProcess[name];
  childProcess[name] = (file, ...rest) => {
    const words = rest.find(Array.isArray) ?? [];
    const given = rest.find(isOptions) ?? {};
    const { run, environment } = childOf(given.env ?? process.env);
    const options = { ...given, env: environment };
    if (name === "execSync") return start(shellCommandInRun(file), options);
    if (options.shell) return start(shellCommandInRun(file), words, options);
    const [program, ...programWords] = commandInRun(file, words, options.cwd, run);
    return start(program, programWords, options);
  };
}

syncBuiltinESMExports();

// The model's placeholder key

function hasAzureIdentity() {
  const folders = [process.cwd(), path.dirname(process.argv[1] ?? "")];
  try {
    return Boolean(require.resolve("@azure/identity", { paths: folders }));
  } catch {
    return false;
  }
}

// AzureOpenAI refuses a token provider beside a key. It trims the variable, so it takes a no-break
// space for none, while a program that reads the variable itself gets a key that can be sent.
if (process.env.AZURE_OPENAI_API_KEY === "workiq-harness-placeholder" && hasAzureIdentity()) {
  process.env.AZURE_OPENAI_API_KEY = "\u00a0";
}

// This process may itself be the CLI's launcher, whoever started it.

function isLauncher() {
  const evaluates = process.execArgv.some((word) => /^(-p?e|-p|--eval|--print)\b/.test(word));
  if (!isMainThread || evaluates || !process.argv[1]) return false;
  try {
    return isCli(require.resolve(process.argv[1]));
  } catch {
    return false; // Node will say that there is no such script
  }
}

if (isLauncher()) {
  const [python, ...words] = [...settings.shim, ...process.argv.slice(2)];
  process.exit(childProcess.spawnSync(python, words, { stdio: "inherit" }).status ?? 1);
}

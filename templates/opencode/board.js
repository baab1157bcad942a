// Written by `board setup`, which replaces any change. It passes OpenCode's events to `board-hook opencode`.
import { execFile } from "node:child_process"

const IS_USERS = {{IS_USERS}}
const NEEDS_CONSENT = {{NEEDS_CONSENT}}
const ARGUMENTS = ["opencode", String(process.pid), ...(IS_USERS ? ["--user"] : [])]
const SECONDS_FOR_A_HOOK = 30
// OpenCode sits out a usage limit within the turn. A retry that is this far off counts as one.
const SECONDS_TO_RETRY = 60
const NOT_INSTALLED =
  "board is not installed, so other agents cannot see this one. " +
  "To install it, run this in a clone of agent-board: uv tool install .[mcp]"
// The tools that are guarded, and those of the board's MCP server.
const WATCHED_TOOLS = /^(edit|write|apply_patch|bash|board_.*)$/

// The user's copy of this file and the project's are both loaded, and for an editor each is loaded more than once.
const loaded = (globalThis.boardPlugins ??= new Set())

// Only one copy acts in a folder: the project's if there is one.
function actsIn(directory) {
  const here = [...loaded].filter((each) => each.directory === directory)
  return (here.find((each) => !each.isUsers) ?? here[0])?.file === import.meta.url
}

// A rule is an action for everything, or a table of patterns in which the last match decides.
const asTable = (rule) => (typeof rule === "string" ? { "*": rule } : { ...rule })

// With no rule of the user's for all commands, OpenCode would run these unasked.
function askForConsent(config) {
  const permission = asTable(config.permission)
  const bash = asTable(permission.bash)
  if (bash["*"] ?? permission["*"]) return
  const starts = ["board", "board -*", "*=* board", "uv run board"]
  const patterns = NEEDS_CONSENT.flatMap((word) => starts.map((start) => `${start} ${word} *`))
  const asking = Object.fromEntries(patterns.map((pattern) => [pattern, "ask"]))
  config.permission = { bash: {}, ...permission }
  config.permission.bash = { ...asking, ...bash }
}

export const Board = async ({ directory, client }) => {
  const self = { directory, file: import.meta.url, isUsers: IS_USERS }
  loaded.add(self)

  // The parent of each session that has had a prompt, or null for one that is no subagent.
  const parents = new Map()
  const busy = new Set()
  // What has cut each session's turn short, in Claude Code's words.
  const errors = new Map()
  // The session that the user last wrote to.
  let current = null
  // What the board said after a tool that failed, by the id of that part of the conversation.
  const saidAfterFailure = new Map()
  // Hooks that began at an event, for which OpenCode does not wait.
  let unfinished = Promise.resolve()
  let isMissing = false
  // The process that waits for a post to each idle session, and how the user last prompted that session.
  const wakers = new Map()
  const lastPrompts = new Map()

  function runHook(payload) {
    return new Promise((resolve) => {
      const options = { cwd: directory, timeout: SECONDS_FOR_A_HOOK * 1000 }
      const child = execFile("board-hook", ARGUMENTS, options, (error, output) => {
        if (error?.code === "ENOENT" && !isMissing) {
          isMissing = true
          client.tui.showToast({ body: { message: NOT_INSTALLED, variant: "info" } }).catch(() => {})
        }
        try {
          const { systemMessage: message, hookSpecificOutput } = JSON.parse(output)
          resolve(hookSpecificOutput ?? {})
          if (message) client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {})
        } catch {
          resolve({})
        }
      })
      child.stdin?.on("error", () => {})
      child.stdin?.end(JSON.stringify(payload))
    })
  }

  async function tell(name, session, more = {}) {
    if (isMissing || !actsIn(directory)) return {}
    const parent = parents.get(session)
    const who = parent ? { session_id: parent, agent_id: session } : { session_id: session }
    return runHook({ hook_event_name: name, cwd: directory, ...who, ...more })
  }

  function tellInTurn(name, session, more) {
    unfinished = unfinished.then(() => tell(name, session, more))
  }

  function noteTrouble(session, { error, status }) {
    if (status?.type === "busy") errors.delete(session)
    if (status?.type === "retry" && status.next - Date.now() > SECONDS_TO_RETRY * 1000) {
      tellInTurn("StopFailure", session, { error: "rate_limit" })
    }
    if (error && error.name !== "MessageAbortedError") {
      errors.set(session, [402, 429].includes(error.data?.statusCode) ? "rate_limit" : "unknown")
    }
  }

  function startWaker(session) {
    if (isMissing || !actsIn(directory) || wakers.has(session)) return
    const waker = execFile("board-hook", [...ARGUMENTS, "--wake"], { cwd: directory }, (_, output) => {
      wakers.delete(session)
      if (!output.startsWith('{"wake"')) return
      // With the same agent and model, so that a session that only plans does not wake up able to edit.
      const body = { ...lastPrompts.get(session), parts: [{ type: "text", text: JSON.parse(output).wake }] }
      client.session.promptAsync({ path: { id: session }, body }).catch(() => {})
    })
    wakers.set(session, waker)
    waker.stdin?.on("error", () => {})
    waker.stdin?.end(JSON.stringify({ hook_event_name: "Stop", cwd: directory, session_id: session }))
  }

  // The first prompt to a session, or the first since the user wrote to another, starts it.
  async function tellOfPrompt(session) {
    if (!parents.has(session)) {
      const found = await client.session.get({ path: { id: session } })
      parents.set(session, found.data?.parentID ?? null)
    }
    if (parents.get(session)) return tell("SubagentStart", session)
    if (session === current) return tell("UserPromptSubmit", session)
    const follows = busy.has(current) ? null : current
    current = session
    return tell("SessionStart", session, { follows })
  }

  return {
    config: async (config) => {
      askForConsent(config)
      // Or a teammate without board would have an error on the screen all the time.
      const server = config.mcp?.board
      if (server?.command?.[0] === "board" && globalThis.Bun?.which("board") === null) server.enabled = false
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      await unfinished
      const { additionalContext: text } = await tellOfPrompt(sessionID)
      busy.add(sessionID)
      lastPrompts.set(sessionID, { agent: message.agent, model: message.model })
      if (!text) return
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}b`
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },

    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_BOARD_SESSION = sessionID
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!WATCHED_TOOLS.test(tool)) return
      const reply = await tell("PreToolUse", sessionID, { tool_name: tool, tool_input: args })
      if (reply.permissionDecision === "deny") throw new Error(reply.permissionDecisionReason)
      Object.assign(args, reply.updatedInput)
    },

    "tool.execute.after": async ({ tool, sessionID }, result) => {
      if (!result) return
      const response = { tool_name: tool === "bash" ? tool : "", tool_response: result.content ?? result.output }
      const { additionalContext: text } = await tell("PostToolUse", sessionID, response)
      if (!text) return
      if (result.content) result.content.push({ type: "text", text })
      else result.output += `\n\n${text}`
    },

    // No hook follows a tool that failed, so its error is added to here, on its way to the model in each request.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      const failures = (message) => message.parts.filter((part) => part.state?.status === "error")
      const newest = messages.at(-1)
      const failure = newest && failures(newest).at(-1)
      if (failure && !saidAfterFailure.has(failure.id)) {
        saidAfterFailure.set(failure.id, (await tell("PostToolUse", newest.info.sessionID)).additionalContext)
      }
      for (const part of messages.flatMap(failures)) {
        const text = saidAfterFailure.get(part.id)
        if (text && !part.state.error.endsWith(text)) part.state.error += `\n\n${text}`
      }
    },

    event: async ({ event }) => {
      const session = event.properties?.sessionID
      if (!parents.has(session)) return
      if (event.type === "session.compacted") tellInTurn("PostCompact", session)
      if (event.type === "session.error" || event.type === "session.status") noteTrouble(session, event.properties)
      if (event.type === "session.idle" && busy.delete(session)) {
        const error = errors.get(session)
        tellInTurn(parents.get(session) ? "SubagentStop" : error ? "StopFailure" : "Stop", session, { error })
        if (!parents.get(session)) startWaker(session)
      }
    },

    dispose: async () => {
      for (const waker of wakers.values()) waker.kill()
      for (const [session, parent] of parents) if (!parent) tellInTurn("SessionEnd", session)
      await unfinished
      loaded.delete(self)
    },
  }
}

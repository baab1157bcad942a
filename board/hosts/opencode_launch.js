// The plugin that `board run` gives to OpenCode for one launch.

// The launch's rules for the shell come under this name, so that they do not replace the user's.
const OURS = "bash*"
const NEEDED_TOOLS = ["read", "glob", "grep", "list", "edit", "board_*"]
// OpenCode sits out a usage limit in silence. A retry that is this far off counts as one.
const SECONDS_TO_RETRY = 60

// A rule is an action for everything, or a table of patterns in which the last match decides.
const asTable = (rule) => (typeof rule === "string" ? { "*": rule } : { ...rule })
const denials = (rule) => Object.entries(asTable(rule)).filter(([, action]) => action === "deny")
const report = (line) => process.stdout.write(`${JSON.stringify(line)}\n`)

export const BoardLaunch = async () => ({
  // Only what would ask is allowed. What the user denies stays denied.
  config: async (config) => {
    const { [OURS]: ours, ...users } = asTable(config.permission)
    if (!ours) return
    const usual = (tool) => asTable(users[tool])["*"] ?? asTable(users["*"])["*"]
    const { "*": everything, ...narrower } = users
    const allowed = NEEDED_TOOLS.filter((tool) => usual(tool) === "ask")
    const permission = everything ? { "*": everything } : {}
    for (const tool of allowed) if (!(tool in users)) permission[tool] = "allow"
    Object.assign(permission, narrower)
    for (const tool of allowed) if (tool in users) permission[tool] = { ...asTable(users[tool]), "*": "allow" }
    if (usual("bash") !== "deny") {
      const rules = Object.entries(ours).filter(([pattern]) => asTable(users.bash)[pattern] !== "deny")
      permission[OURS] = Object.fromEntries([...rules, ...denials(users.bash)])
    }
    config.permission = permission
  },
  event: async ({ event: { type, properties } }) => {
    const status = properties?.status
    if (type === "session.status" && status?.type === "retry" && status.next - Date.now() > SECONDS_TO_RETRY * 1000) {
      report({ type: "board_limit", sessionID: properties.sessionID, message: status.message })
    }
  },
})

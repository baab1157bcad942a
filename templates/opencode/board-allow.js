// Written by `board setup`, which replaces any change. It lets the board's everyday commands run with no prompt.
const COMMANDS = {{COMMANDS}}
const OPTIONS_THAT_ASK = {{OPTIONS_THAT_ASK}}

// A rule is an action for everything, or a table of patterns in which the last match decides.
const asTable = (rule) => (typeof rule === "string" ? { "*": rule } : { ...rule })

// Ours go right after the user's rule for everything, so that each narrower rule of theirs still decides.
function withOurs(table, ours) {
  const rules = Object.entries(table)
  const place = rules.findIndex(([pattern]) => pattern === "*") + 1
  rules.splice(place, 0, ...Object.entries(ours).filter(([pattern]) => !(pattern in table)))
  return Object.fromEntries(rules)
}

// Only what would ask is allowed. What the user denies stays denied.
export const BoardAllow = async () => ({
  config: async (config) => {
    let permission = asTable(config.permission)
    const usual = (tool) => asTable(permission[tool])["*"] ?? asTable(permission["*"])["*"]
    const bash = asTable(permission.bash)
    // Whatever the user has said about `board` itself stands.
    if (usual("bash") === "ask" && !Object.keys(bash).some((pattern) => pattern.startsWith("board"))) {
      const ours = {}
      for (const command of COMMANDS) ours[`board ${command} *`] = "allow"
      for (const sign of [...OPTIONS_THAT_ASK, ">"]) ours[`board *${sign}*`] = "ask"
      permission = withOurs(permission, { bash: {} })
      permission.bash = withOurs(bash, ours)
    }
    if (usual("board_*") === "ask") {
      permission = withOurs(permission, { "board_*": {} })
      permission["board_*"] = "allow"
    }
    config.permission = permission
  },
})

// Written by `board setup`, which replaces any change. It wakes an idle session when a post on the board needs it.
import { execFile } from "node:child_process"
import { joinSession } from "@github/copilot-sdk/extension"

const IS_USERS = {{IS_USERS}}
const ARGUMENTS = ["copilot", ...(IS_USERS ? ["--user"] : []), "--wake"]

const session = await joinSession({})
let waker = null

session.on("session.idle", () => {
  if (waker) return
  waker = execFile("board-hook", ARGUMENTS, (_, output) => {
    waker = null
    if (output.startsWith('{"wake"')) session.send({ prompt: JSON.parse(output).wake, source: "system" })
  })
  waker.stdin?.on("error", () => {})
  waker.stdin?.end(JSON.stringify({ hook_event_name: "Stop", session_id: session.sessionId, cwd: process.cwd() }))
})

process.on("SIGTERM", () => process.exit())
process.on("exit", () => waker?.kill())

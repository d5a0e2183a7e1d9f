// Import this first. The page's content security policy forbids `eval`, and zod's probe for it counts as a violation.
import { config } from 'zod/v4/core'

config({ jitless: true })

/** Tells a crash of Python, after which its Worker is of no use, from an error in Python code. */

import { plainly } from "../data/files";

const CRASHED = "Python crashed in this browser. Try again, or use another browser.";

/** Throws what Pyodide threw, with a crash put in the site's words. */
export function wordCrash(error: unknown): never {
  const fatal = (error as { pyodide_fatal_error?: boolean } | undefined)?.pyodide_fatal_error;
  throw fatal ? plainly(CRASHED, error) : error;
}

export const isCrash = (error: unknown): error is Error =>
  error instanceof Error && error.message === CRASHED;

/** A test checks that this is the version in package.json. */
export const VERSION = "0.2.0";

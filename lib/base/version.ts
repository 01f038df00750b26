/** package.json's, which a test holds it to. */
export const VERSION = "0.2.0";

/**
 * Each of these routes is at /NAME, and has a key of its own that opens nothing else. The app's key opens them too.
 * They lie outside /api because the Functions host gives a key to a function, and /api is one function.
 */
export const OWN_KEY_ROUTES = ["gate", "verdict"] as const;
export type OwnKeyRoute = (typeof OWN_KEY_ROUTES)[number];

export const ownKeyRouteAt = (pathname: string): OwnKeyRoute | undefined =>
  OWN_KEY_ROUTES.find((name) => pathname === `/${name}`);

/** The host names of a URL whose traffic stays on this machine. */
export const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

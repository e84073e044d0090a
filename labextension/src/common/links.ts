// Builds links to a study.

/**
 * Returns the link to another seat in the same study.
 * It keeps the certificate's pin, and drops a recruiter's parameters.
 */
export const withSeat = (link: string, seat: string): string => link.replace(/#\w*(-\w+)?.*/, `#${seat}$1`);

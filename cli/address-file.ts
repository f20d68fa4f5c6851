/** Where a desktop in the image leaves its address, so that the health check holds for any --port or --host. */
export const addressFile = '/tmp/deskhand.url';

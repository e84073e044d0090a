// Keeps WebRTC from an app, since no content security policy can.

export function removeWebRtc(): void {
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) Reflect.deleteProperty(window, name);
}

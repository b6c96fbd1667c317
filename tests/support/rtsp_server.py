"""GStreamer's RTSP server as a camera. The system's Python runs this, with its settings as JSON on stdin."""

import json
import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtsp", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtsp, GstRtspServer  # noqa: E402

ENCODERS = {
    "h264": "x264enc tune=zerolatency speed-preset=ultrafast key-int-max=5 pass=quant ! rtph264pay",
    "h265": "x265enc tune=zerolatency speed-preset=ultrafast key-int-max=5 qp=20 ! rtph265pay",
    "jpeg": "jpegenc ! rtpjpegpay",
}


def require_login(server, method, user, password):
    token = GstRtspServer.RTSPToken()
    token.set_string("media.factory.role", "viewer")
    auth = GstRtspServer.RTSPAuth()
    auth.set_supported_methods(getattr(GstRtsp.RTSPAuthMethod, method.upper()))
    auth.add_basic(GstRtspServer.RTSPAuth.make_basic(user, password), token)
    auth.add_digest(user, password, token)
    server.set_auth(auth)


def factory_of(picture, encoder):
    """The picture, with a patch in a corner whose colour differs for each connection."""
    factory = GstRtspServer.RTSPMediaFactory()
    factory.set_launch(
        f'( filesrc location="{picture}" ! jpegdec ! imagefreeze ! video/x-raw,framerate=10/1 ! '
        f"compositor name=mixer ! videoconvert ! video/x-raw,format=I420 ! {encoder} name=pay0 "
        "videotestsrc name=patch pattern=solid-color ! "
        "video/x-raw,width=16,height=32,framerate=10/1 ! mixer. )"
    )
    factory.connect("media-configure", lambda _, media: recolour(media.get_element().get_by_name("patch")))
    permissions = GstRtspServer.RTSPPermissions()
    for permission in ("media.factory.access", "media.factory.construct"):
        permissions.add_permission_for_role("viewer", permission, True)
    factory.set_permissions(permissions)
    return factory


def recolour(patch):
    patch.set_property("foreground-color", 0xFF000000 | GLib.random_int())


def main(settings):
    Gst.init(None)
    server = GstRtspServer.RTSPServer(address="127.0.0.1", service=str(settings["port"]))
    if settings["login"]:
        require_login(server, *settings["login"])
    for name, encoder in ENCODERS.items():
        server.get_mount_points().add_factory(f"/{name}", factory_of(settings["picture"], encoder))
    server.attach(None)
    print(server.get_bound_port(), flush=True)
    GLib.MainLoop().run()


if __name__ == "__main__":
    main(json.load(sys.stdin))

/* The boot parameter that keeps a USB bridge from uas. */
#include "output/export/usb_quirk.h"

#include "core/bridges.h"

void explain_usb_quirk(struct comment *comment, const struct link *link)
{
	comment_say(comment,
		    "Boot parameter that ends queuing for every disk on such a bridge: "
		    "usb-storage.quirks=%s",
		    bridge_entry_without_uas(link->id, link->quirks).text);
	comment_say(comment,
		    "An entry replaces the bridge's built-in flags, so keep all its letters. If "
		    "the parameter is set already, keep its entries: add these letters to the one "
		    "for this bridge, or else add this entry after a comma.");
}

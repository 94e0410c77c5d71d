/* The signs of disk trouble, and the cause that each points to. See docs/development.md. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/measurement.h"
#include "logs/diagnose/causes.h"

/* A sign's weight for a cause is from 1 to 100. Below LIKELY, the cause is only possible. */
enum { RULED_OUT = -1, LIKELY = 50, CERTAIN = 90 };
/* Only the drive's own word about its medium or its health weighs this much for `media`. */
enum { OWN_WORD = 70 };

#define FACT(bit) (UINT64_C(1) << (bit))

/* Which commands failed. */
#define F_COMMAND FACT(0) /* any at all */
#define F_QUEUED FACT(1) /* with NCQ */
#define F_UNQUEUED FACT(2) /* an ATA read or write without NCQ */
#define F_READ FACT(3)
#define F_WRITE FACT(4)
#define F_FLUSH FACT(5)
#define F_TRIM FACT(6)
#define F_QUEUED_TRIM FACT(7)
#define F_QUERY FACT(8) /* IDENTIFY, SMART, or another that moves no user data */
#define F_SPINDLE FACT(9) /* one that starts or stops the drive */
#define F_SELF_TEST FACT(10) /* a captive one */
#define F_ALONE FACT(11) /* no other was in the queue */
#define F_LARGE FACT(12) /* over 512 KiB, the most that older kernels sent */
#define F_HUGE FACT(13) /* over 1280 KiB, the kernel's limit until 2025 */
#define F_SAME_ADDRESS FACT(14) /* one read failed in two exceptions running */
/* How they failed. */
#define F_TIMEOUT FACT(15)
#define F_SHORT_TIMEOUT FACT(16) /* the sender allowed less than the kernel's 30 s */
#define F_ABORTED FACT(17) /* by the drive */
#define F_REFUSED FACT(18) /* ILLEGAL REQUEST */
#define F_UNC FACT(19)
#define F_IDNF FACT(20)
#define F_ICRC FACT(21)
#define F_DEVICE_FAULT FACT(22)
#define F_HSM FACT(23)
#define F_ATA_BUS FACT(24)
#define F_HOST_BUS FACT(25)
#define F_HOST_INTERNAL FACT(26)
#define F_TRANSPORT FACT(27) /* a SCSI host lost the command or the drive */
/* The SATA link's error register. */
#define F_COMMWAKE FACT(28)
#define F_LINK_LOST FACT(29)
#define F_DECODE FACT(30)
#define F_BAD_CRC FACT(31)
#define F_HANDSHAKE FACT(32)
#define F_HOST_GONE FACT(33) /* it read as all ones */
#define F_RESUMING FACT(34) /* the machine was suspending or resuming */
/* The disk and its path. */
#define F_USB FACT(35)
#define F_UAS FACT(36)
#define F_SAS_HOST FACT(37)
#define F_NOT_A_DISK FACT(38)
#define F_NCQ_DROPPED FACT(39)
#define F_SPURIOUS FACT(40)
#define F_LPM FACT(41) /* the link may enter a low-power state */
/* More about a failure. */
#define F_BULK_ONLY FACT(42) /* under usb-storage */
#define F_LINK_STATE FACT(43) /* the log has the line that would show a link error */
#define F_CLEAN_LINK FACT(44) /* and no bit of the link's error register was set */
#define F_WAKING FACT(45) /* the drive was in SLEEP */
#define F_MONITORING FACT(46) /* a query that programs send, and the kernel does not */
#define F_WRITE_SAME FACT(47)
#define F_RESULT FACT(48) /* SCSI reported that the command failed */
#define F_DELIVERED FACT(49) /* with hostbyte DID_OK */
#define F_SENSE FACT(50) /* and with sense data */
#define F_OWN_SENSE FACT(51) /* which libata had from the drive, and did not make up */
#define F_RETRIED_OUT FACT(52) /* SCSI retried it until its time was up */
#define F_UNALIGNED FACT(53)
#define F_OUT_OF_RANGE FACT(54)
#define F_PROTECTED FACT(55) /* DATA PROTECT */
#define F_RESET FACT(56)
#define F_NO_ANSWER FACT(57) /* to a reset, or to the kernel's commands after one */
#define F_LOG_TIMEOUT FACT(58) /* of the kernel's READ LOG */
#define F_GONE FACT(59) /* the drive was lost, or taken offline */
#define F_UNSUPPORTED FACT(60) /* the CDB was refused, whatever its address */
#define F_DISRUPTED FACT(61) /* the transport class lost its session or remote port */

/* Traits are what is known of a disk apart from its failed commands. First, the way to it. */
#define T_SAS FACT(0) /* behind a SAS or RAID adapter */
#define T_LIBSAS FACT(1)
#define T_SAN FACT(2) /* by iSCSI, Fibre Channel or SRP */
#define T_VIRTUAL FACT(3) /* a hypervisor's SCSI disk */
#define T_SLOW_USB FACT(4) /* 12 Mbit/s at most */
/* What it says of itself. */
#define T_FIXED FACT(5) /* its medium is not removable */
#define T_LOCKABLE FACT(6)
#define T_ZONED FACT(7)
/* The course of its errors. */
#define T_HAD_EXCEPTION FACT(8)
#define T_UNEXPLAINED_RESET FACT(9)
#define T_UNPLUGGED FACT(10) /* it left the USB */
#define T_REATTACHED FACT(11) /* since its last error */
#define T_FAILED_AT_ONCE FACT(12) /* when it was attached */
#define T_QUIET_SINCE FACT(13) /* the log goes on after its last error */
#define T_PERIODIC FACT(14)
#define T_SCHEDULED FACT(15) /* the same, with a period of hours */
#define T_NEW_KERNEL FACT(16) /* they began in the first boot of a version */
#define T_RECENT_KERNEL FACT(17) /* or soon after */
#define T_STUCK FACT(18) /* of an array: its blocked tasks did not go on */
/* What else happened at the time. */
#define T_IOMMU_NEARBY FACT(19)
#define T_UNDERVOLTAGE FACT(20)
#define T_DROPPED FACT(21) /* its link went down */
#define T_DROPPED_TOGETHER FACT(22)
#define T_SHARED_FAILURES FACT(23)
#define T_SHARED_LINK_ERRORS FACT(24)
#define T_SHARED_WIDELY FACT(25) /* by three disks, or by all of an adapter's */
#define T_SAME_INSTANT FACT(26) /* as another disk's errors of the same kind */
/* The known-quirk table. */
#define T_KNOWN_QUEUING FACT(27)
#define T_KNOWN_ELSEWHERE FACT(28) /* a queuing fault on other adapters */
#define T_KNOWN_TRIM FACT(29)
#define T_KNOWN_SIZE FACT(30) /* and a larger command failed */
#define T_KNOWN_LPM FACT(31)
#define T_KNOWN_SHINGLED FACT(32)
#define T_KNOWN_LOG_HANG FACT(33)
/* The running machine. */
#define T_PRESENT FACT(34)
#define T_FAILING FACT(35)
#define T_BAD_SECTORS FACT(36)
#define T_CRC_COUNT FACT(37)
#define T_OFFLINE FACT(38)
#define T_ARRAY_FAULTY FACT(39)
#define T_TIMEOUT_COUNT FACT(40)
#define T_WORN FACT(41) /* suspect, for another reason than its medium */

#define T_ATTACHMENT (T_SAS | T_LIBSAS | T_SAN | T_VIRTUAL)
#define F_IO (F_READ | F_WRITE)
#define F_CORRUPTED (F_ICRC | F_BAD_CRC | F_HANDSHAKE | F_DECODE)
#define F_LINK_ERROR (F_CORRUPTED | F_LINK_LOST | F_ATA_BUS)

enum sign_source {
	/* A message, matched by `text`. It concerns the last device of its kind that was named. */
	FROM_LIBATA,
	FROM_SCSI,
	FROM_BLOCK, /* %d is the disk */
	FROM_VDEV, /* ZFS: the pool, the vdev's path, the error, the type and the offset */
	FROM_SCRUB, /* counts only during one; a task's name, and the seconds */
	FROM_USB,
	FROM_ADAPTER,
	/* Facts, matched by `all`, `any` and `none`. */
	FROM_EXCEPTION, /* those of one libata exception */
	FROM_COMMAND, /* those of one failed SCSI command */
	FROM_DISK, /* all that is known of the disk */
};

struct sign {
	enum sign_source source;
	/* Patterns, parted by '|'. One that begins with '^' must directly follow a
	 * device's name. */
	const char *text;
	uint64_t sets, marks; /* the facts and the traits that the message gives */
	uint64_t all, any, none;
	uint64_t has, lacks; /* traits */
	/* A sign that healthy disks show too counts only beside another, or from this
	 * many times. */
	unsigned harmless_below;
	union {
		struct {
			int8_t media, link, power, queuing, trim, size, bridge, adapter;
			int8_t locked, shingled, firmware, kernel, polling, target, unknown;
		};
		int8_t weights[DISK_CAUSES];
	};
	uint8_t event; /* its enum kernel_event in a result, if it has a weight or is a reset */
	bool starts; /* it is the first message about a failed command */
	bool undated; /* it tells of errors from before its own time */
	bool last_resort; /* it counts only if no earlier row fits the failure */
	const char *meaning; /* NULL for a message that only gives facts */
	const char *next; /* in place of the usual advice for the cause that it weighs most */
};

enum { MAX_SIGNS = 240 };
#define ALWAYS UINT32_MAX

extern const struct sign signs[];
extern const unsigned sign_count;

static inline bool sign_fits(const struct sign *sign, uint64_t facts, uint64_t traits)
{
	return (facts & sign->all) == sign->all && (!sign->any || (facts & sign->any)) &&
	       !(facts & sign->none) && (traits & sign->has) == sign->has &&
	       !(traits & sign->lacks);
}

static inline int sign_weight(const struct sign *sign)
{
	int most = 0;

	for (int cause = 0; cause < DISK_CAUSES; cause++)
		if (sign->weights[cause] > most)
			most = (int)sign->weights[cause];
	return most;
}

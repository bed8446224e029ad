// Package rotation holds every rule about a webhook's secret. It does no I/O and reads no clock.
//
// A refresh calls [Observe]. Plan and apply both call [Decide]. An apply that needs a new secret
// calls [Begin], and then [Run.Next] after each request.
//
// Together they keep two promises. The secret that receivers hold stops signing only when its
// overlap runs out, or in an apply whose plan said so. And a secret that state calls current or
// previous does sign, as of the last refresh.
//
// # Statuses
//
// A refresh moves along the arrows marked (r), and an apply along the others.
//
//	              create
//	                 |
//	                 v          schedule has passed (r)
//	imported ---> current ------------------------------> due
//	     adopt,    ^ | ^                                  | |
//	  or rotate    | | +------------- rotate -------------+ |
//	               | |                                      |
//	 rotate again, | | Sursa reports a later rotation (r)   |
//	   or fetch    | v                                      |
//	 the lost   superseded <--------------------------------+
//	   secret
//
// An apply that fails changes no status. It only records the [Attempt].
//
// # A lost reply
//
// Sursa shows a secret once, but replays a reply to whoever repeats its idempotency key.
// State holds secret A, and someone changes a trigger.
//
//  1. The apply derives key K from A and the new trigger, and sends it. Sursa rotates to B, and the reply is lost.
//  2. [Run.Next] says [Stop]. State keeps A and the old trigger, and records K with the time of the attempt.
//  3. The next refresh sees a rotation later than A's, so the status is superseded.
//  4. That rotation falls within the attempt, so [Decide] says [FetchLost].
//  5. The apply sends K again, and Sursa replays B. B's time is that of the latest rotation, so
//     [Run.Next] says [Save]. A is now the previous secret, and still has its overlap.
//
// Had the first apply been killed, step 2 would have saved nothing. K still follows from A and the trigger, so
// step 5 works as before. Had someone rotated to C meanwhile, B's time would not be the latest.
// Then [Run.Next] says [TryAgain], with a key that gives a new secret.
package rotation
